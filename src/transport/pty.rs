//! The controller's side of the protocol over a pty. The shim's `launch::terminal` describes the chunks.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};

use super::process::{PIPE_CAPACITY, Process, Reader, Writer, find};

/// Gives a shim on a pty the three separate streams that it would have without one.
pub fn separate_streams(shim: Process, mark: String) -> Process {
    let (stdin, input) = duplex(PIPE_CAPACITY);
    let (stdout, output) = duplex(PIPE_CAPACITY);
    let (stderr, noise) = duplex(PIPE_CAPACITY);
    tokio::spawn(send_chunks(input, shim.stdin));
    tokio::spawn(receive_chunks(shim.stdout, mark, output, noise));
    let stderr = Box::new(merge(stderr, shim.stderr));
    Process { stdin: Box::new(stdin), stdout: Box::new(stdout), stderr, exit: shim.exit }
}

/// The channel's own stderr is silent, unless the server refused the pty.
fn merge(mut first: DuplexStream, mut second: Reader) -> DuplexStream {
    let (merged, mut sink) = duplex(PIPE_CAPACITY);
    tokio::spawn(async move {
        let mut one = [0; 1024];
        let mut other = [0; 1024];
        loop {
            tokio::select! {
                Ok(count @ 1..) = first.read(&mut one) => sink.write_all(&one[..count]).await?,
                Ok(count @ 1..) = second.read(&mut other) => sink.write_all(&other[..count]).await?,
                else => return io::Result::Ok(()),
            }
        }
    });
    merged
}

/// Each chunk has its length before it. An empty one stands for the end of the input, which a pty cannot signal.
async fn send_chunks(mut input: DuplexStream, mut terminal: Writer) -> io::Result<()> {
    let mut buffer = vec![0; 32 << 10];
    loop {
        let count = input.read(&mut buffer).await?;
        terminal.write_all(&[&(count as u16).to_be_bytes(), &buffer[..count]].concat()).await?;
        if count == 0 {
            return Ok(());
        }
    }
}

/// The chunks that follow `mark` are the shim's output. All else on the terminal is `noise`.
async fn receive_chunks(
    mut terminal: Reader,
    mark: String,
    mut output: DuplexStream,
    mut noise: DuplexStream,
) -> io::Result<()> {
    let mut pending = Vec::with_capacity(32 << 10);
    while terminal.read_buf(&mut pending).await? > 0 {
        let mut rest = pending.as_slice();
        loop {
            // Where there is no mark, the last bytes are held back, as they may be the start of one.
            let start = find(rest, mark.as_bytes()).unwrap_or(rest.len().saturating_sub(mark.len()));
            noise.write_all(&rest[..start]).await?;
            rest = &rest[start..];
            let Some((chunk, after)) = split_chunk(rest, &mark) else { break };
            // With nobody left to read frames, the shim's last words are still of use.
            output.write_all(chunk).await.ok();
            rest = after;
        }
        pending.drain(..pending.len() - rest.len());
    }
    noise.write_all(&pending).await
}

fn split_chunk<'a>(bytes: &'a [u8], mark: &str) -> Option<(&'a [u8], &'a [u8])> {
    let (length, rest) = bytes.strip_prefix(mark.as_bytes())?.split_first_chunk()?;
    rest.split_at_checked(u16::from_be_bytes(*length).into())
}
