//! Standard input and output, read and written on the agent's own thread.
//!
//! Tokio's stdio goes through other threads, which triples a round trip. Its pipes set
//! `O_NONBLOCK`, which every process that shares the pipe would then have, even after this one is
//! killed. So the descriptors stay blocking, and are used only when `poll` says that they are
//! ready.

use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::pipe::PIPE_BUF;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::unix::pipe;

/// Standard input. A plain file cannot be waited for, and goes through tokio's threads.
pub(super) fn input() -> io::Result<Box<dyn AsyncRead + Unpin>> {
    let descriptor = io::stdin().as_fd().try_clone_to_owned()?;
    Ok(match pipe::Receiver::from_owned_fd_unchecked(descriptor) {
        Ok(pipe) => Box::new(Input(pipe)),
        Err(_) => Box::new(tokio::io::stdin()),
    })
}

/// Standard output, likewise.
pub(super) fn output() -> io::Result<Box<dyn AsyncWrite + Unpin>> {
    let descriptor = io::stdout().as_fd().try_clone_to_owned()?;
    Ok(match pipe::Sender::from_owned_fd_unchecked(descriptor) {
        Ok(pipe) => Box::new(Output(pipe)),
        Err(_) => Box::new(tokio::io::stdout()),
    })
}

/// Fails with `WouldBlock` unless the descriptor is ready, or closed.
fn check_ready(descriptor: &impl AsFd, event: PollFlags) -> io::Result<()> {
    match poll(&mut [PollFd::new(descriptor, event)], Some(&Timespec::default()))? {
        0 => Err(ErrorKind::WouldBlock.into()),
        _ => Ok(()),
    }
}

fn is_worth_retrying(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

struct Input(pipe::Receiver);

impl AsyncRead for Input {
    fn poll_read(
        self: Pin<&mut Self>,
        task: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let pipe = &self.0;
        loop {
            ready!(pipe.poll_read_ready(task))?;
            let read = pipe.try_io(|| {
                check_ready(pipe, PollFlags::IN)?;
                Ok(rustix::io::read(pipe, buffer.initialize_unfilled())?)
            });
            if !read.as_ref().is_err_and(is_worth_retrying) {
                return Poll::Ready(read.map(|count| buffer.advance(count)));
            }
        }
    }
}

struct Output(pipe::Sender);

impl AsyncWrite for Output {
    fn poll_write(
        self: Pin<&mut Self>,
        task: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let pipe = &self.0;
        loop {
            ready!(pipe.poll_write_ready(task))?;
            let written = pipe.try_io(|| {
                check_ready(pipe, PollFlags::OUT)?;
                // A pipe that is ready has room for this much, and more might block.
                Ok(rustix::io::write(pipe, &bytes[..bytes.len().min(PIPE_BUF)])?)
            });
            if !written.as_ref().is_err_and(is_worth_retrying) {
                return Poll::Ready(written);
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
