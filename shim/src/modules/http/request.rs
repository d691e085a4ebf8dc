//! From the arguments of `http.query` to curl's configuration.

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::{Result, fail};

use crate::host::files::{self, UserPath};
use crate::source::http::curl_option;

#[derive(Params)]
pub struct Request {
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
    /// The client's certificate, and then its key.
    cert: Vec<String>,
    agent: Option<String>,
    /// Settings by the names that they have in Salt's configuration.
    opts: Option<Dict>,
}

fn form_encoded(fields: &Dict) -> String {
    fields.iter().map(|(key, value)| format!("{}={}", escape(key), escape(value))).collect::<Vec<_>>().join("&")
}

fn escape(value: &Value) -> String {
    let mut escaped = String::new();
    for byte in value.to_string().bytes() {
        match byte {
            b' ' => escaped.push('+'),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'-' | b'~' => escaped.push(char::from(byte)),
            _ => escaped += &format!("%{byte:02X}"),
        }
    }
    escaped
}

impl Request {
    /// The address with `params` added.
    pub fn url(&self, url: &str) -> String {
        let joint = if url.contains('?') { '&' } else { '?' };
        match &self.params {
            Some(params) if !params.is_empty() => format!("{url}{joint}{}", form_encoded(params)),
            _ => url.into(),
        }
    }

    pub fn body(&self) -> Result<Option<Vec<u8>>> {
        Ok(match (&self.data_file, &self.data) {
            (Some(path), _) => Some(files::read(&path.0)?),
            (_, Some(Value::Dict(fields))) => Some(form_encoded(fields).into()),
            (_, Some(Value::Bytes(bytes))) => Some(bytes.clone()),
            (_, Some(data)) => Some(data.to_string().into()),
            (_, None) => self.method.eq_ignore_ascii_case("POST").then(Vec::new),
        })
    }

    pub fn config(&self) -> Result<String> {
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

    pub fn setting(&self, key: &str) -> Option<&Value> {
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
