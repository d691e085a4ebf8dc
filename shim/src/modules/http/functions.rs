//! HTTP requests from the host, through its curl.

use std::fmt::Write;

use brine_data::{Dict, Value, dict, json, yaml};
use brine_macros::{Params, function};
use brine_wire::{CallError, Context, Result, fail};

use crate::host::files::{self, Access, UserPath};
use crate::registry::module;
use crate::source::http::{curl, curl_option};
use crate::source::url::quote_program;
use crate::{Host, text};

module!(Function "http" contends Nothing: query);

#[derive(Params)]
struct Request {
    #[default("GET")]
    method: String,
    params: Option<Dict>,
    data: Option<Value>,
    data_file: Option<UserPath>,
    header_dict: Option<Dict>,
    header_list: Vec<String>,
    username: Option<String>,
    password: Option<String>,
    ca_bundle: Option<String>,
    cert: Vec<String>,
    agent: Option<String>,
    opts: Option<Dict>,
}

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
    let (head, sent) = (folder.path().join("head"), folder.path().join("data"));
    let mut config = request.config()? + &curl_option("dump-header", &head.to_string_lossy());
    if let Some(body) = request.body()? {
        host.write_file(&sent, body, Access::KEEP)?;
        config += &curl_option("data-binary", &format!("@{}", sent.display()));
    }
    let output = host.inspect(&curl(
        &request.url(&url),
        &config,
        verify_ssl.or(request.setting("verify_ssl").map(Value::is_truthy)).unwrap_or(true),
    ))?;
    if !output.success() {
        let said = quote_program(&url, &output.error_text());
        return Ok([("error", Value::from(said))].into_iter().chain(status.then(|| ("status", 0.into()))).collect());
    }
    let (code, reason, fields) = last_response(&text::read(&head)?);
    let body = if decode_body { Value::from_bytes(output.stdout.clone()) } else { Value::Bytes(output.stdout.clone()) };
    if code >= 300 && raise_error {
        return Ok(dict! { "status" => code, "error" => format!("HTTP {code}: {reason}"), "body" => body });
    }
    if let Some(path) = text_out {
        host.write_file(&path.0, &output.stdout, Access::KEEP)?;
    }
    let format = if decode_type == "auto" { fields.get_str("Content-Type").unwrap_or("json") } else { &decode_type };
    let decoded = if decode { decoded(&output.text(), format)? } else { None };
    let parts = [
        ("status", status.then(|| code.into())),
        ("text", (text || (decode && decoded.is_none())).then(|| body.clone())),
        ("dict", decoded),
        ("headers", headers.then(|| fields.into())),
        ("body", Some(body)),
    ];
    Ok(parts.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

fn decoded(body: &str, format: &str) -> Result<Option<Value>> {
    match () {
        () if format.contains("xml") => Err(CallError::unsupported("brine cannot decode XML")),
        () if format.contains("json") => json::load(body).map(Some).context(|| "the body is not JSON"),
        () if format.contains("yaml") => yaml::load(body).map(Some).context(|| "the body is not YAML"),
        () => Ok(None),
    }
}

/// The status, its reason and the header fields, after any redirects.
fn last_response(head: &str) -> (u16, String, Dict) {
    let mut lines = head.trim_end().rsplit("\r\n\r\n").next().unwrap_or_default().lines();
    let mut status = lines.next().unwrap_or_default().splitn(3, ' ').skip(1);
    let code = status.next().and_then(|code| code.parse().ok()).unwrap_or(0);
    let capitalized = |word: &str| {
        word.split_at_checked(1).map_or(word.into(), |(first, rest)| first.to_uppercase() + &rest.to_lowercase())
    };
    let field = |(name, value): (&str, &str)| {
        (name.split_inclusive('-').map(capitalized).collect::<String>(), value.trim().to_owned())
    };
    (code, status.next().unwrap_or_default().into(), lines.filter_map(|line| line.split_once(':')).map(field).collect())
}

fn form_encoded(fields: &Dict) -> String {
    let escape = |value: &Value| {
        value.to_string().bytes().fold(String::new(), |mut out, byte| {
            let _ = match byte {
                b' ' => write!(out, "+"),
                _ if byte.is_ascii_alphanumeric() || b"_.-~".contains(&byte) => write!(out, "{}", char::from(byte)),
                _ => write!(out, "%{byte:02X}"),
            };
            out
        })
    };
    fields.iter().map(|(key, value)| format!("{}={}", escape(key), escape(value))).collect::<Vec<_>>().join("&")
}

impl Request {
    fn url(&self, url: &str) -> String {
        let joint = if url.contains('?') { '&' } else { '?' };
        self.params
            .as_ref()
            .filter(|params| !params.is_empty())
            .map_or(url.into(), |params| format!("{url}{joint}{}", form_encoded(params)))
    }

    fn body(&self) -> Result<Option<Vec<u8>>> {
        Ok(match (&self.data_file, &self.data) {
            (Some(path), _) => Some(files::read(&path.0)?),
            (_, Some(Value::Dict(fields))) => Some(form_encoded(fields).into()),
            (_, Some(Value::Bytes(bytes))) => Some(bytes.clone()),
            (_, Some(data)) => Some(data.to_string().into()),
            (_, None) => self.method.eq_ignore_ascii_case("POST").then(Vec::new),
        })
    }

    fn config(&self) -> Result<String> {
        let mut config = match self.method.to_uppercase().as_str() {
            "HEAD" => "head\noutput = /dev/null\n".into(),
            // The body implies it. Told the method, curl would post again, with no body, to where a 303 leads.
            "POST" => String::new(),
            method => curl_option("request", method),
        };
        let fields = self.header_dict.iter().flatten().map(|(name, value)| format!("{name}: {value}"));
        for field in fields.chain(self.header_list.clone()) {
            // A block scalar ends in a line break. One within would start another header, or the body.
            let field = field.trim_end_matches(['\r', '\n']);
            if field.contains(['\r', '\n', '\0']) {
                fail!("a header cannot hold a line break or a zero byte");
            }
            config += &curl_option("header", field);
        }
        let login =
            self.username.as_ref().map(|user| format!("{user}:{}", self.password.as_deref().unwrap_or_default()));
        let options = [
            ("user", login.as_ref()),
            ("cacert", self.ca_bundle.as_ref()),
            ("cert", self.cert.first()),
            ("key", self.cert.get(1)),
            ("user-agent", self.agent.as_ref()),
        ];
        config.extend(options.into_iter().filter_map(|(name, value)| Some(curl_option(name, value?))));
        Ok(config + &self.config_from_settings())
    }

    fn setting(&self, key: &str) -> Option<&Value> {
        self.opts.as_ref()?.get(key).filter(|value| !value.is_none())
    }

    /// The limits and the proxy that `opts` names.
    fn config_from_settings(&self) -> String {
        let text = |key| self.setting(key).filter(|value| value.is_truthy()).map(Value::to_string);
        let pair = |first, second| Some(format!("{}:{}", text(first)?, text(second)?));
        let direct =
            self.setting("no_proxy").map(|hosts| Vec::from_iter(hosts.as_items().iter().map(Value::to_string)));
        let options = [
            ("max-time", text("http_request_timeout")),
            ("connect-timeout", text("http_connect_timeout")),
            ("max-filesize", text("http_max_body")),
            ("proxy", pair("proxy_host", "proxy_port")),
            ("proxy-user", pair("proxy_username", "proxy_password")),
            ("noproxy", direct.map(|hosts| hosts.join(","))),
        ];
        options.into_iter().filter_map(|(name, value)| Some(curl_option(name, &value?))).collect()
    }
}
