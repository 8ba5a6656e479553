//! Accepts connections, and shuts them down gracefully.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{Instant, Sleep};

use super::middleware::ClientAddress;
use crate::site::Site;

/// How long a client may take to send a request's headers, or stay idle.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
/// How long requests in flight may still take when the server stops.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);
/// What one connection buffers, which is also the limit on a request's headers.
const MAX_BUFFER_BYTES: usize = 128 << 10;
const LINGER_IDLE_TIMEOUT: Duration = Duration::from_millis(300);
const MAX_LINGER: Duration = Duration::from_secs(10);

/// Half of the descriptors that this process can get. Judging needs the rest, or it ends in JE.
fn max_connections() -> usize {
    use rustix::process::{Resource::Nofile, getrlimit, setrlimit};
    let mut limit = getrlimit(Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(1 << 15);
    limit.current = limit.current.max(Some(wanted));
    let _ = setrlimit(Nofile, limit);
    getrlimit(Nofile).current.unwrap_or(u64::MAX).min(1 << 15) as usize / 2
}

/// Answers requests until the site stops, and then finishes those in flight.
pub async fn listen(listener: TcpListener, site: Arc<Site>) {
    let router = super::router(site.clone());
    let connections = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_BUFFER_BYTES);
    let permits = Arc::new(Semaphore::new(max_connections()));
    loop {
        let next = async {
            let permit = permits.clone().acquire_owned().await;
            (permit, listener.accept().await)
        };
        let (permit, accepted) = tokio::select! {
            next = next => next,
            () = site.stopped() => break,
        };
        let (stream, from) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                let cause = error.to_string();
                tracing::warn!(cause, "a connection could not be accepted");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let routes = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(ClientAddress(from.ip()));
            routes.call(request)
        });
        let stream = TokioIo::new(LingeringStream {
            stream,
            closing: None,
        });
        let connection = connections.watch(http.serve_connection(stream, service));
        tokio::spawn(async move { drop((connection.await, permit)) });
    }
    drop(listener);
    let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, connections.shutdown()).await;
}

/// A lingering close: after the last response, input is read and discarded for a moment. Closing
/// with unread input resets the connection, so a client that is still sending misses the response.
struct LingeringStream {
    stream: TcpStream,
    closing: Option<(Pin<Box<Sleep>>, Instant)>,
}

impl AsyncRead for LingeringStream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for LingeringStream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    /// Without this, each connection would keep a copy of its largest response.
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        slices: &[io::IoSlice],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        let Self { stream, closing } = self.get_mut();
        if closing.is_none() {
            ready!(Pin::new(&mut *stream).poll_shutdown(cx))?;
        }
        let start = || {
            let idle = Box::pin(tokio::time::sleep(LINGER_IDLE_TIMEOUT));
            (idle, Instant::now() + MAX_LINGER)
        };
        let (idle, end) = closing.get_or_insert_with(start);
        let mut discarded = [0; 16 << 10];
        while Instant::now() < *end {
            let mut buffer = ReadBuf::new(&mut discarded);
            match Pin::new(&mut *stream).poll_read(cx, &mut buffer) {
                Poll::Pending => return idle.as_mut().poll(cx).map(Ok),
                Poll::Ready(Ok(())) if !buffer.filled().is_empty() => {
                    idle.as_mut().reset(Instant::now() + LINGER_IDLE_TIMEOUT);
                }
                Poll::Ready(_) => break,
            }
        }
        Poll::Ready(Ok(()))
    }
}
