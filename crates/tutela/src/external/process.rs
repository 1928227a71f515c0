//! A world's process, and the socket to it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use serde::de::DeserializeOwned;
use wait_timeout::ChildExt;

use crate::Stop;

/// How long a world gets to finish, once the run is over or stopped.
const GRACE: Duration = Duration::from_secs(2);
/// How often a wait looks at the time and at the stop signal.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A socket whose reads and writes give up at a deadline, or soon after a stop.
struct Socket {
    stream: UnixStream,
    deadline: Instant,
    stop: Stop,
}

impl Socket {
    fn retry<T>(&mut self, mut attempt: impl FnMut(&UnixStream) -> io::Result<T>) -> io::Result<T> {
        while Instant::now() < self.deadline {
            if self.stop.is_cancelled() {
                self.deadline = self.deadline.min(Instant::now() + GRACE);
            }
            match attempt(&self.stream) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                result => return result,
            }
        }
        Err(ErrorKind::TimedOut.into())
    }
}

impl Read for Socket {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.retry(|mut stream| stream.read(bytes))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct Process {
    socket: BufReader<Socket>,
    timeout: Duration,
    world: Child,
    /// Leads the world's process group, and kills it when its own input ends. So nothing that the
    /// world starts outlives this process, even one that is killed.
    guard: Child,
}

impl Process {
    pub fn start(command: &str, timeout: Duration, stop: Stop) -> anyhow::Result<Self> {
        let (stream, theirs) = UnixStream::pair()?;
        stream.set_read_timeout(Some(POLL_INTERVAL))?;
        stream.set_write_timeout(Some(POLL_INTERVAL))?;
        let shell = |script: &str, input: Stdio, group: u32| {
            let mut shell = Command::new("/bin/sh");
            // What a world prints must not mix with the summary.
            shell.args(["-c", script]).stdin(input).stdout(io::stderr());
            shell.process_group(group as i32).spawn().context("cannot start /bin/sh")
        };
        let guard = shell("read -r _; kill -s KILL 0", Stdio::piped(), 0)?;
        let world = shell(command, OwnedFd::from(theirs).into(), guard.id())?;
        let socket = BufReader::new(Socket { stream, deadline: Instant::now(), stop });
        Ok(Self { socket, timeout, world, guard })
    }

    /// Sends a line of JSON and then `bytes`. The whole reply is due within the timeout.
    pub fn send(&mut self, line: &serde_json::Value, bytes: &[u8]) -> anyhow::Result<()> {
        let socket = self.socket.get_mut();
        socket.deadline = Instant::now() + self.timeout;
        let sent = socket.write_all(&[format!("{line}\n").as_bytes(), bytes].concat());
        sent.map_err(|error| self.explain(&error))
    }

    /// Reads a line of JSON, of at most `limit` bytes.
    pub fn receive<T: DeserializeOwned>(&mut self, limit: usize) -> anyhow::Result<T> {
        let mut line = Vec::new();
        let read = self.socket.by_ref().take(limit as u64).read_until(b'\n', &mut line);
        read.map_err(|error| self.explain(&error))?;
        if !line.ends_with(b"\n") {
            ensure!(line.len() < limit, "it sent a line past the limit of {limit} bytes");
            return Err(self.explain(&ErrorKind::UnexpectedEof.into()));
        }
        serde_json::from_slice(line.trim_ascii_end()).with_context(|| {
            let start = String::from_utf8_lossy(&line[..(line.len() - 1).min(60)]);
            format!("it sent a line that is not in the protocol, starting {start:?}")
        })
    }

    /// Fills `bytes`.
    pub fn receive_bytes(&mut self, bytes: &mut [u8]) -> anyhow::Result<()> {
        self.socket.read_exact(bytes).map_err(|error| self.explain(&error))
    }

    fn explain(&mut self, error: &io::Error) -> anyhow::Error {
        match error.kind() {
            ErrorKind::TimedOut if self.socket.get_ref().stop.is_cancelled() => {
                anyhow!("it was still busy when the run was stopped")
            }
            ErrorKind::TimedOut => anyhow!(
                "it did not answer within {:?}; a world answers on its standard input, which is \
                 a socket, and --world-timeout gives it longer",
                self.timeout
            ),
            _ => match self.end() {
                Some(status) => anyhow!("it ended ({status})"),
                None => anyhow!("it hung up"),
            },
        }
    }

    /// Hangs up, and kills what has not ended in time. Returns the status of a world that had.
    pub fn end(&mut self) -> Option<ExitStatus> {
        self.socket.get_ref().stream.shutdown(std::net::Shutdown::Both).ok();
        let status = self.world.wait_timeout(GRACE).ok().flatten();
        self.guard.wait().ok();
        self.world.kill().and_then(|()| self.world.wait()).ok();
        status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}
