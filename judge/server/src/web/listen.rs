//! Accepts connections, and ends them cleanly.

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

use super::guard::Peer;
use crate::site::Site;

/// How long a client may take over a request's head, or stay idle.
const HEAD_TIME: Duration = Duration::from_secs(75);
/// How long requests under way get when the server stops.
const LAST_CALL: Duration = Duration::from_secs(10);
const LINGER_SILENCE: Duration = Duration::from_millis(300);
const LINGER_IN_ALL: Duration = Duration::from_secs(10);

/// Half of the descriptors that this process can get. The rest are for judging, which would end in
/// JE without.
fn most_connections() -> usize {
    use rustix::process::{Resource::Nofile, getrlimit, setrlimit};
    let mut limit = getrlimit(Nofile);
    limit.current = limit
        .current
        .max(Some(limit.maximum.unwrap_or(u64::MAX).min(1 << 15)));
    let _ = setrlimit(Nofile, limit);
    getrlimit(Nofile).current.unwrap_or(u64::MAX).min(1 << 15) as usize / 2
}

/// Answers requests until the site stops, and then finishes those under way.
pub async fn listen(listener: TcpListener, site: Arc<Site>) {
    let (router, connections) = (super::router(site.clone()), GracefulShutdown::new());
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME);
    let places = Arc::new(Semaphore::new(most_connections()));
    loop {
        let next = async {
            (
                places.clone().acquire_owned().await,
                listener.accept().await,
            )
        };
        let (place, accepted) = tokio::select! {
            next = next => next,
            () = site.stopped() => break,
        };
        let (stream, from) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(
                    cause = error.to_string(),
                    "a connection could not be accepted"
                );
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let routes = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(Peer(from.ip()));
            routes.call(request)
        });
        let stream = TokioIo::new(Lingering {
            stream,
            closing: None,
        });
        let connection = connections.watch(http.serve_connection(stream, service));
        tokio::spawn(async move { drop((connection.await, place)) });
    }
    drop(listener);
    let _ = tokio::time::timeout(LAST_CALL, connections.shutdown()).await;
}

/// Reads on for a moment after it has said its last. Closing on unread bytes would reset the
/// connection, and a client that is still sending would never see why it was refused.
struct Lingering {
    stream: TcpStream,
    closing: Option<(Pin<Box<Sleep>>, Instant)>,
}

impl AsyncRead for Lingering {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Lingering {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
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
            (
                Box::pin(tokio::time::sleep(LINGER_SILENCE)),
                Instant::now() + LINGER_IN_ALL,
            )
        };
        let (silence, end) = closing.get_or_insert_with(start);
        let mut space = [0; 16 << 10];
        while Instant::now() < *end {
            let mut buffer = ReadBuf::new(&mut space);
            match Pin::new(&mut *stream).poll_read(cx, &mut buffer) {
                Poll::Pending => return silence.as_mut().poll(cx).map(Ok),
                Poll::Ready(Ok(())) if !buffer.filled().is_empty() => {
                    silence.as_mut().reset(Instant::now() + LINGER_SILENCE);
                }
                Poll::Ready(_) => break,
            }
        }
        Poll::Ready(Ok(()))
    }
}
