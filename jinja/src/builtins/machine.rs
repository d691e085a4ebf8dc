//! Filters that look at a machine. They ask the host, never the controller.

use crate::fault::{Result, fail};
use crate::object::Obj;
use crate::python::Table;
use crate::runtime::Call;

pub const FILTERS: Table = &[
    ("which", |mut call| match call.subject()? {
        program if program.truth()? => ask(&mut call, "cmd.which", &program, &[]),
        _ => Ok(Obj::None),
    }),
    ("get_uid", |mut call| {
        let user = call.subject()?;
        let uid = ask(&mut call, "file.user_to_uid", &user, &[])?;
        Ok(uid.as_int().into())
    }),
    ("file_hashsum", |call| call.run()?.host.call("file.get_hash", &call)),
    ("http_query", |call| call.run()?.host.call("http.query", &call)),
    ("is_empty", is_empty),
    ("is_text_file", |mut call| {
        let [path, sample] = call.bind(["fp_", "blocksize?"])?;
        Ok((is_binary(&mut call, &path, sample.or(512).size()?)? == Some(false)).into())
    }),
    ("is_bin_file", |mut call| {
        let path = call.subject()?;
        Ok((is_binary(&mut call, &path, 2048)? == Some(true)).into())
    }),
    ("list_files", |mut call| {
        let folder = call.subject()?;
        let found = ask(&mut call, "file.find", &folder, &[])?;
        Ok(if found.truth()? { found } else { vec![folder].into() })
    }),
    ("dns_check", |_| fail!("brine lacks this filter; run getent through salt['cmd.run'] to look a name up")),
];

fn is_empty(mut call: Call<'_, '_, '_>) -> Result {
    let path = call.subject()?;
    if !is_file(&mut call, &path)? {
        return Ok(false.into());
    }
    let size = ask(&mut call, "file.stats", &path, &[])?.map()?.get(&"size".into())?;
    Ok(matches!(size, Some(Obj::Int(0))).into())
}

fn ask(call: &mut Call<'_, '_, '_>, function: &str, subject: &Obj, more: &[Obj]) -> Result {
    let question = Call::new(call.state, [subject].into_iter().chain(more).cloned().collect());
    question.run()?.host.call(function, &question)
}

fn is_file(call: &mut Call<'_, '_, '_>, path: &Obj) -> Result<bool> {
    ask(call, "file.file_exists", path, &[])?.truth()
}

/// Judged by the first bytes: a NUL, or more than 30% that are not text. `None` where there is no such file.
fn is_binary(call: &mut Call<'_, '_, '_>, path: &Obj, sample: usize) -> Result<Option<bool>> {
    if !is_file(call, path)? {
        return Ok(None);
    }
    let start = ask(call, "file.seek_read", path, &[sample.into(), 0.into()])?;
    let bytes = start.bytes()?;

    // The sample may end in the middle of a character.
    let is_utf8 = std::str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none());
    let is_text = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t' | 8 | 12) || (is_utf8 && byte > 127);
    let not_text = bytes.iter().filter(|byte| !is_text(**byte)).count();
    Ok(Some(bytes.contains(&0) || not_text * 10 > bytes.len() * 3))
}
