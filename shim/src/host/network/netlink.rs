//! Asks the kernel for its network tables, which needs no `ip` program.

use std::io;

use rustix::net::{RecvFlags, SendFlags};

use crate::host::os;

const HEADER: usize = 16;
const REQUEST_DUMP: u16 = 0x301;
const ERROR: u16 = 2;
const DONE: u16 = 3;

/// One row of a table: a fixed part, and then numbered attributes.
pub struct Row {
    bytes: Vec<u8>,
    fixed: usize,
}

impl Row {
    pub fn byte(&self, offset: usize) -> u8 {
        self.bytes.get(offset).copied().unwrap_or_default()
    }

    pub fn word(&self, offset: usize) -> u32 {
        u32_at(&self.bytes, offset).unwrap_or_default()
    }

    pub fn attribute(&self, wanted: u16) -> Option<&[u8]> {
        let mut rest = self.bytes.get(self.fixed..)?;
        loop {
            // An attribute is two bytes of length, two of number, and its content, padded to four.
            let length = usize::from(u16_at(rest, 0)?);
            let content = rest.get(4..length)?;
            if u16_at(rest, 2)? == wanted {
                return Some(content);
            }
            rest = rest.get(length.next_multiple_of(4)..)?;
        }
    }

    pub fn text(&self, attribute: u16) -> Option<String> {
        Some(String::from_utf8_lossy(self.attribute(attribute)?).trim_end_matches('\0').into())
    }

    pub fn number(&self, attribute: u16) -> Option<u32> {
        u32_at(self.attribute(attribute)?, 0)
    }
}

/// All rows for one `RTM_GET` request, whose fixed part has `fixed` bytes.
pub fn dump(request: u16, fixed: usize) -> io::Result<Vec<Row>> {
    let socket = os::netlink_socket()?;
    let length = HEADER + fixed;
    let mut message =
        [&(length as u32).to_ne_bytes()[..], &request.to_ne_bytes(), &REQUEST_DUMP.to_ne_bytes()].concat();
    message.resize(length, 0);
    rustix::net::send(&socket, &message, SendFlags::empty())?;

    let mut rows = Vec::new();
    let mut buffer = vec![0; 1 << 15];
    loop {
        let (count, _) = rustix::net::recv(&socket, &mut buffer[..], RecvFlags::empty())?;
        let mut rest = &buffer[..count];
        // Each message starts with four bytes of length and two of kind.
        while let Some(length) = u32_at(rest, 0)
            && let Some(kind) = u16_at(rest, 4)
        {
            let length = length as usize;
            match (kind, rest.get(HEADER..length)) {
                (DONE, _) => return Ok(rows),
                (ERROR, _) | (_, None) => return Err(io::Error::other("the kernel refused the request")),
                (_, Some(bytes)) => rows.push(Row { bytes: bytes.into(), fixed }),
            }
            rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
        }
    }
}

fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?))
}
