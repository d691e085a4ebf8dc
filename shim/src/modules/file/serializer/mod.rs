//! The formats of `file.serialize`, byte for byte as Salt writes them.

mod config_parser;

use brine_data::document::{self, Node};
use brine_data::regex::Regex;
use brine_data::{Dict, Value, json, toml, yaml};
use brine_wire::{CallError, Context, FromArg, Result, fail};

use config_parser::{Document, Syntax};

const UNREADABLE: &str = "Failed to deserialize existing data";

#[derive(Clone, Copy)]
pub enum Serializer {
    Yaml,
    Json,
    Toml,
    ConfigParser,
}

impl FromArg for Serializer {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value.to_string().to_lowercase().as_str() {
            "yaml" => Ok(Self::Yaml),
            "json" => Ok(Self::Json),
            "toml" => Ok(Self::Toml),
            "configparser" => Ok(Self::ConfigParser),
            other => Err(format!("yaml, json, toml or configparser; brine has no serializer '{other}'")),
        }
    }
}

fn unknown<T>(option: &Value) -> Result<T> {
    Err(CallError::unsupported(format_args!("brine does not support the serializer option '{option}'")))
}

fn number<T: FromArg>(option: &Value, value: &Value) -> Result<T> {
    T::from_arg(value.clone()).map_err(|what| CallError::bad_argument(format_args!("'{option}' must be {what}")))
}

/// `serializer_opts` and `deserializer_opts`.
pub struct Options {
    pub writing: Dict,
    pub reading: Dict,
    /// Lets YAML hold characters beyond ASCII unescaped.
    pub unicode: bool,
}

/// A whole file, and how its data differs from that of the old one.
pub struct Merged {
    pub text: String,
    pub changes: Dict,
}

/// For where brine supports no option at all.
fn refuse_any(options: &Dict) -> Result<()> {
    options.keys().next().map_or(Ok(()), unknown)
}

impl Serializer {
    /// The whole file.
    pub fn write(self, data: Value, options: &Options) -> Result<String> {
        self.write_document(&data.into(), options)
    }

    fn write_document(self, document: &Node, options: &Options) -> Result<String> {
        let text = match self {
            Self::Json => json::dump(&document.to_value(), &json_style(&options.writing)?),
            Self::Yaml => {
                let text = yaml::dump_document(document, &yaml_style(&options.writing, options.unicode)?);
                text.strip_suffix("\n...\n").or(text.strip_suffix('\n')).unwrap_or(&text).into()
            }
            Self::Toml => {
                refuse_any(&options.writing)?;
                toml::dump(document).map_err(CallError::failed)?
            }
            Self::ConfigParser => {
                let mut ini = Document::default();
                ini.merge(&document.to_value(), &Syntax::new(&options.writing)?)?;
                ini.write()
            }
        };
        Ok(text + "\n")
    }

    /// Merges `data` into the text of a file. `None` where the file holds no data.
    pub fn merge(self, old: &str, data: Value, options: &Options) -> Result<Option<Merged>> {
        if old.trim().is_empty() {
            return Ok(None);
        }
        let is_utf8 = || old.chars().all(|c| crate::text::escaped_byte(c).is_none());
        let document = match self {
            Self::ConfigParser => return merge_config_parser(old, &data, options).map(Some),
            Self::Json | Self::Yaml | Self::Toml if !is_utf8() => {
                fail!("{UNREADABLE}: the file is not UTF-8; name its encoding")
            }
            Self::Json => read_json(old).context(|| UNREADABLE)?,
            Self::Yaml => yaml::load_document(old).context(|| UNREADABLE)?,
            Self::Toml => toml::load_document(old).context(|| UNREADABLE)?,
        };
        refuse_any(&options.reading)?;

        match (document, data) {
            (Node::Table(mut table), Value::Dict(data)) => {
                let changes = document::merge(&mut table, data);
                Ok(Some(Merged { text: self.write_document(&Node::Table(table), options)?, changes }))
            }
            (Node::Scalar(scalar), _) if scalar.value.is_none() => Ok(None),
            (document, data) if document.to_value() == data => {
                Ok(Some(Merged { text: old.into(), changes: Dict::new() }))
            }
            (document, data) => fail!(
                "only mappings merge, but the file holds {} and the dataset is {}",
                document.to_value().kind(),
                data.kind()
            ),
        }
    }
}

fn merge_config_parser(old: &str, data: &Value, options: &Options) -> Result<Merged> {
    let reader = Syntax::new(&options.reading)?;
    let writer = Syntax::new(&options.writing)?;
    let mut ini = Document::read(old, &reader).map_err(|error| error.within(UNREADABLE))?;
    ini.fill(&reader, &writer)?;
    let changes = ini.merge(data, &writer)?;
    Ok(Merged { text: ini.write() + "\n", changes })
}

/// The reader would round a whole number beyond 64 bits.
fn read_json(text: &str) -> Result<Node> {
    let data = json::load(text).map_err(CallError::failed)?;
    // Every number with fewer digits fits.
    const DIGITS_OF_I64: usize = 19;
    if text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= DIGITS_OF_I64) {
        // Strings are matched too, so that the digits within them are passed over.
        for token in Regex::new(r#""(?:[^"\\]|\\.)*"|[-+.\deE]+"#)?.find_all(text)? {
            let token = token.get(0).map_or("", |whole| whole.as_str());
            let is_whole = token.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
            if is_whole && token.parse::<i64>().is_err() && token.parse::<u64>().is_err() {
                fail!("a number is too large to be kept exactly");
            }
        }
    }
    Ok(data.into())
}

fn json_style(options: &Dict) -> Result<json::Style> {
    let mut style = json::Style {
        indent: Some(2),
        sort_keys: true,
        ensure_ascii: false,
        separators: Some((",".into(), ": ".into())),
    };
    for (option, value) in options {
        match (option.as_str(), value.as_items()) {
            (Some("indent"), _) => style.indent = number(option, value)?,
            (Some("sort_keys"), _) => style.sort_keys = value.is_truthy(),
            (Some("ensure_ascii"), _) => style.ensure_ascii = value.is_truthy(),
            (Some("separators"), [item, key]) => style.separators = Some((item.to_string(), key.to_string())),
            _ => return unknown(option),
        }
    }
    Ok(style)
}

fn yaml_style(options: &Dict, unicode: bool) -> Result<yaml::Style> {
    let mut style = yaml::Style { unicode, sort_keys: true, ..yaml::Style::default() };
    for (option, value) in options {
        match option.as_str() {
            Some("default_flow_style") if value.is_none() => style.flow = yaml::Flow::Leaves,
            Some("default_flow_style") if value.is_truthy() => style.flow = yaml::Flow::Always,
            Some("default_flow_style") => {}
            Some("sort_keys") => style.sort_keys = value.is_truthy(),
            Some("allow_unicode") => style.unicode = value.is_truthy(),
            Some("indent") => style.indent = number(option, value)?,
            Some("width") => style.width = number(option, value)?,
            Some("explicit_start") => style.explicit_start = value.is_truthy(),
            Some("explicit_end") => style.explicit_end = value.is_truthy(),
            _ => return unknown(option),
        }
    }
    Ok(style)
}
