//! Cuts a command's output into whole lines as it comes, for `--live`. A secret can be masked only in a whole line.

/// No more of a line is kept. One of this length may therefore have been cut.
pub const LONGEST_LINE: usize = 8 << 10;

#[derive(Default)]
pub struct LineBuffer {
    unfinished: Vec<u8>,
    follows_return: bool,
}

impl LineBuffer {
    /// The lines that these bytes end, each with a newline. A progress meter ends its lines with a carriage return.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let mut lines = Vec::new();
        for &byte in bytes {
            match byte {
                b'\n' if self.follows_return => {}
                b'\n' | b'\r' => {
                    lines.append(&mut self.unfinished);
                    lines.push(b'\n');
                }
                _ if self.unfinished.len() < LONGEST_LINE => self.unfinished.push(byte),
                _ => {}
            }
            self.follows_return = byte == b'\r';
        }
        String::from_utf8_lossy(&lines).into_owned()
    }

    /// The last line, if the output did not end it.
    pub fn finish(&mut self) -> String {
        if self.unfinished.is_empty() { String::new() } else { self.push(b"\n") }
    }
}
