//! The settings of `jinja_env`, `jinja_sls_env` and a `#jinja2:` header.

use brine_data::{Dict, Value, json};

const HEADER: &str = "#jinja2:";

/// What opens and closes one kind of tag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Delimiters {
    pub start: String,
    pub end: String,
}

impl Delimiters {
    fn new(start: &str, end: &str) -> Self {
        Self { start: start.into(), end: end.into() }
    }
}

/// The settings of `jinja_env` or `jinja_sls_env`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub(crate) block: Delimiters,
    pub(crate) variable: Delimiters,
    pub(crate) comment: Delimiters,
    line_statement_prefix: String,
    line_comment_prefix: String,
    pub(crate) trim_blocks: bool,
    pub(crate) lstrip_blocks: bool,
    pub(crate) keep_trailing_newline: bool,
    pub(crate) newline_sequence: String,
    pub(crate) allow_undefined: bool,
    pub(crate) holds_secrets: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            block: Delimiters::new("{%", "%}"),
            variable: Delimiters::new("{{", "}}"),
            comment: Delimiters::new("{#", "#}"),
            line_statement_prefix: String::new(),
            line_comment_prefix: String::new(),
            trim_blocks: false,
            lstrip_blocks: false,
            keep_trailing_newline: false,
            newline_sequence: "\n".into(),
            allow_undefined: false,
            holds_secrets: false,
        }
    }
}

impl Options {
    /// Refuses, by name, a setting that brine lacks.
    pub fn from_config(settings: &Dict) -> Result<Self, String> {
        Self::default().with(settings)
    }

    /// Salt's `allow_undefined`, which stands beside `jinja_env` in the configuration.
    pub fn allowing_undefined(self, allow_undefined: bool) -> Self {
        Self { allow_undefined, ..self }
    }

    /// For pillar files and rosters: errors then give a line's number, but not its text.
    pub fn holding_secrets(self, holds_secrets: bool) -> Self {
        Self { holds_secrets, ..self }
    }

    fn with(mut self, settings: &Dict) -> Result<Self, String> {
        for (name, value) in settings {
            self.set(&name.to_string().to_lowercase(), value)?;
        }
        if !matches!(self.newline_sequence.as_str(), "\n" | "\r\n" | "\r") {
            return Err(r#"the Jinja setting newline_sequence must be "\n", "\r\n" or "\r", in double quotes"#.into());
        }
        let [block, variable, comment, ..] = self.openers();
        if block == variable || block == comment || variable == comment {
            return Err("the Jinja settings give two kinds of tag the same delimiter".into());
        }
        Ok(self)
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let text = || match value {
            Value::Str(text) if !text.is_empty() => Ok(text.clone()),
            Value::Str(_) | Value::None if name.starts_with("line_") => Ok(String::new()),
            _ => Err(format!("the Jinja setting {name} must be text that is not empty")),
        };
        match name {
            "block_start_string" => self.block.start = text()?,
            "block_end_string" => self.block.end = text()?,
            "variable_start_string" => self.variable.start = text()?,
            "variable_end_string" => self.variable.end = text()?,
            "comment_start_string" => self.comment.start = text()?,
            "comment_end_string" => self.comment.end = text()?,
            "line_statement_prefix" => self.line_statement_prefix = text()?,
            "line_comment_prefix" => self.line_comment_prefix = text()?,
            "newline_sequence" => self.newline_sequence = text()?,
            "trim_blocks" => self.trim_blocks = value.is_truthy(),
            "lstrip_blocks" => self.lstrip_blocks = value.is_truthy(),
            "keep_trailing_newline" => self.keep_trailing_newline = value.is_truthy(),
            _ => return Err(format!("brine has no Jinja setting '{name}'")),
        }
        Ok(())
    }

    /// What starts a block, a value, a comment, a line statement and a line comment. The last two may be empty.
    pub(crate) fn openers(&self) -> [&str; 5] {
        [
            &self.block.start,
            &self.variable.start,
            &self.comment.start,
            &self.line_statement_prefix,
            &self.line_comment_prefix,
        ]
    }
}

/// A line such as `#jinja2: {"trim_blocks": true}`, at the top of a template or after its renderer line.
pub(crate) struct Header {
    /// Counted from 0.
    pub line: usize,
    settings: Dict,
}

impl Header {
    /// As in Salt, a header that holds no JSON object is plain text.
    pub fn find(text: &str) -> Option<Self> {
        let has_renderer_line = text.starts_with("#!") && !text.starts_with("#!/");
        let line = if has_renderer_line { 1 } else { 0 };
        match json::load(text.lines().nth(line)?.strip_prefix(HEADER)?) {
            Ok(Value::Dict(settings)) => Some(Self { line, settings }),
            _ => None,
        }
    }

    pub fn apply(&self, options: &Options) -> Result<Options, String> {
        options.clone().with(&self.settings)
    }
}
