//! The ways in to an agent: standard input and output, and a Unix socket.

use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;

use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt,
};
use tokio::net::{UnixListener, UnixStream};
use tutela_core::limits::MAX_INPUT_BYTES;

use super::{Agent, stdio};

impl Agent {
    /// Serves standard input until it ends.
    pub async fn serve_stdio(&self) -> io::Result<()> {
        match self.converse(stdio::input()?, stdio::output()?).await {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            ended => ended,
        }
    }

    /// Serves a Unix socket that the agent's user and group may use. It removes the socket when
    /// it is dropped.
    pub async fn serve_socket(&self, path: &Path) -> io::Result<()> {
        struct Bound<'a>(&'a Path);
        impl Drop for Bound<'_> {
            fn drop(&mut self) {
                std::fs::remove_file(self.0).ok();
            }
        }

        if std::fs::metadata(path).is_ok_and(|file| file.file_type().is_socket()) {
            if UnixStream::connect(path).await.is_ok() {
                return Err(io::Error::other("another program is listening there"));
            }
            std::fs::remove_file(path)?;
        }
        let listener = UnixListener::bind(path)?;
        let _bound = Bound(path);
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o660))?;
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let agent = self.clone();
                    let (input, output) = stream.into_split();
                    actix::spawn(async move { agent.converse(input, output).await });
                }
                // Out of file descriptors, most likely. The robots that are connected go on.
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
            }
        }
    }

    async fn converse(
        &self,
        input: impl AsyncRead + Unpin,
        mut output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let mut input = tokio::io::BufReader::new(input);
        let mut line = Vec::new();
        let mut replies = Vec::new();
        while read_line(&mut input, &mut line).await? {
            self.answer(&line, &mut replies).await;
            replies.push(b'\n');
            if !input.buffer().contains(&b'\n') {
                output.write_all(&replies).await?;
                output.flush().await?;
                replies.clear();
            }
        }
        Ok(())
    }
}

/// Reads the next line, if there is one. Of one that is too long it keeps just enough to tell.
async fn read_line(
    input: &mut (impl AsyncBufRead + Unpin),
    line: &mut Vec<u8>,
) -> io::Result<bool> {
    let most = MAX_INPUT_BYTES + 1;
    line.clear();
    let mut read = input.take(most as u64).read_until(b'\n', line).await?;
    let is_any = read > 0;
    while read == most && line.last() != Some(&b'\n') {
        line.truncate(most);
        read = input.take(most as u64).read_until(b'\n', line).await?;
    }
    line.pop_if(|last| *last == b'\n');
    Ok(is_any)
}
