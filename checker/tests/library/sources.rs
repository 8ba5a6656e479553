//! Readers that behave as awkwardly as real files and pipes may.

use std::io::{self, ErrorKind, Read};

use checker::Random;

/// Hands out at most `longest` bytes a call, and is sometimes interrupted.
pub struct Chunks<'a> {
    bytes: &'a [u8],
    longest: usize,
    random: Random,
}

impl<'a> Chunks<'a> {
    pub fn new(bytes: &'a [u8], longest: usize) -> Self {
        let random = Random::new(bytes.len() as u64);
        Self {
            bytes,
            longest,
            random,
        }
    }
}

impl Read for Chunks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.random.chance(0.1) {
            return Err(ErrorKind::Interrupted.into());
        }
        let length = self.random.range(1..=self.longest).min(buffer.len());
        self.bytes.read(&mut buffer[..length])
    }
}

/// Gives `text`, fails once, and then pretends to be at its end.
pub fn failing_after(text: &str) -> impl Read + '_ {
    struct FailOnce(bool);
    impl Read for FailOnce {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            match std::mem::replace(&mut self.0, true) {
                false => Err(io::Error::other("the disk is gone")),
                true => Ok(0),
            }
        }
    }
    text.as_bytes().chain(FailOnce(false))
}
