//! `http.query`.

use brine_data::{Dict, Value, dict, json, yaml};
use brine_macros::function;
use brine_wire::{CallError, Context, Result};

use super::request::Request;
use crate::host::files::{Access, UserPath};
use crate::registry::module;
use crate::source::http::{curl, curl_option};
use crate::source::url::quote_program;
use crate::{Host, text};

module!(Function "http" contends Nothing: query);

/// Make a request, and return its `body`, or an `error`.
///
/// `status`, `headers` and `text` add those keys; `decode` adds the JSON or YAML of the body as `dict`.
#[function(
    loose,
    ignores(backend, hide_fields, node, port),
    lacks(
        header_file,
        auth,
        cookies,
        cookie_jar,
        persist_session,
        data_render,
        header_render,
        test,
        headers_out,
        decode_out,
        stream,
        handle,
        formdata,
        test_url,
        streaming_callback,
        header_callback
    )
)]
fn query(
    host: &Host,
    url: String,
    #[keyword]
    #[flatten]
    request: Request,
    verify_ssl: Option<bool>,
    #[default(false)] decode: bool,
    #[default("auto")] decode_type: String,
    #[default(false)] status: bool,
    #[default(false)] headers: bool,
    #[default(false)] text: bool,
    text_out: Option<UserPath>,
    #[default(true)] raise_error: bool,
    #[default(true)] decode_body: bool,
) -> Result<Dict> {
    let folder = host.scratch_folder()?;
    let head = folder.path().join("head");
    let mut config = request.config()? + &curl_option("dump-header", &head.to_string_lossy());
    if let Some(body) = request.body()? {
        let sent = folder.path().join("data");
        host.write_file(&sent, body, Access::KEEP)?;
        config += &curl_option("data-binary", &format!("@{}", sent.display()));
    }

    let verify_ssl = verify_ssl.or(request.setting("verify_ssl").map(Value::is_truthy)).unwrap_or(true);
    let output = host.inspect(&curl(&request.url(&url), &config, verify_ssl))?;
    if !output.success() {
        let mut answer = dict! { "error" => quote_program(&url, &output.error_text()) };
        if status {
            answer.insert("status", 0);
        }
        return Ok(answer);
    }

    let Response { code, reason, fields } = Response::last_in(&text::read(&head)?);
    let body = if decode_body { Value::from_bytes(output.stdout.clone()) } else { Value::Bytes(output.stdout.clone()) };
    if code >= 300 && raise_error {
        return Ok(dict! { "status" => code, "error" => format!("HTTP {code}: {reason}"), "body" => body });
    }
    if let Some(path) = text_out {
        host.write_file(&path.0, &output.stdout, Access::KEEP)?;
    }

    let format = if decode_type == "auto" { fields.get_str("Content-Type").unwrap_or("json") } else { &decode_type };
    let decoded = if decode { decoded(&output.text(), format)? } else { None };
    let mut answer = Dict::new();
    if status {
        answer.insert("status", code);
    }
    if text || (decode && decoded.is_none()) {
        answer.insert("text", body.clone());
    }
    if let Some(decoded) = decoded {
        answer.insert("dict", decoded);
    }
    if headers {
        answer.insert("headers", fields);
    }
    answer.insert("body", body);
    Ok(answer)
}

/// `None` for a format that holds no data, such as plain text.
fn decoded(body: &str, format: &str) -> Result<Option<Value>> {
    if format.contains("xml") {
        Err(CallError::unsupported("brine cannot decode XML"))
    } else if format.contains("json") {
        json::load(body).map(Some).context(|| "the body is not JSON")
    } else if format.contains("yaml") {
        yaml::load(body).map(Some).context(|| "the body is not YAML")
    } else {
        Ok(None)
    }
}

/// The head of a response.
struct Response {
    code: u16,
    reason: String,
    fields: Dict,
}

impl Response {
    /// curl writes down the head of each redirect too.
    fn last_in(heads: &str) -> Self {
        let mut lines = heads.trim_end().rsplit("\r\n\r\n").next().unwrap_or_default().lines();
        let mut status = lines.next().unwrap_or_default().splitn(3, ' ').skip(1);
        let code = status.next().and_then(|code| code.parse().ok()).unwrap_or(0);
        let reason = status.next().unwrap_or_default().into();

        let mut fields = Dict::new();
        for (name, value) in lines.filter_map(|line| line.split_once(':')) {
            fields.insert(name.split_inclusive('-').map(capitalized).collect::<String>(), value.trim());
        }
        Self { code, reason, fields }
    }
}

fn capitalized(word: &str) -> String {
    word.split_at_checked(1).map_or(word.into(), |(first, rest)| first.to_uppercase() + &rest.to_lowercase())
}
