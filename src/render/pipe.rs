//! Passes a source through its renderers, each of which takes what the one before it made.

use std::sync::Arc;

use brine_data::{Dict, Value, json, toml, yaml};
use brine_jinja::Printed;
use brine_wire::{CallError, Context, PythonKind, Result, fail};

use super::python::{PythonStage, runs_its_input};
use super::{Document, Lines, RenderContext, Source, SourceMap, blame, sealed};
use crate::profile::{self, Phase};
use crate::secrets;

#[derive(Clone, Copy, Debug)]
pub enum Stage<'a> {
    Jinja,
    Yaml,
    Json,
    Toml,
    Gpg,
    Age,
    Sops,
    /// With what follows its name.
    Python {
        renderer: &'a str,
        options: &'a str,
    },
}

/// The pipe is the one on the source's `#!` line, or else `pipe`, or else the project's.
pub fn document(context: &dyn RenderContext, source: Source, pipe: Option<&str>, variables: Dict) -> Result<Document> {
    let label = source.label.clone();
    profile::timed(Phase::Rendering, &label, || through_pipe(context, source, pipe, variables, false))
}

/// The text that the first reader of data in its pipe would get, be it valid or not.
pub fn text(context: &dyn RenderContext, source: Source, variables: Dict) -> Result<String> {
    let label = source.label.clone();
    match through_pipe(context, source, None, variables, true)?.data {
        Value::Str(text) => Ok(text),
        _ => fail!("{label} is not rendered to text; state.show_sls gives its data"),
    }
}

fn through_pipe(
    context: &dyn RenderContext,
    source: Source,
    pipe: Option<&str>,
    variables: Dict,
    stops_at_data: bool,
) -> Result<Document> {
    let sealed::Opened { source, pipe, mut ciphertext } = sealed::open(context, source, pipe)?;
    let declared = declared_pipe(&source.text);
    let pipe = declared.or(pipe.as_deref()).unwrap_or(&context.renderers().default_pipe);
    let is_plugin = |name: &str| context.has_plugin(PythonKind::Renderers, name);
    let mut stages =
        stages(pipe, &is_plugin).map_err(|error| error.within(format_args!("{}, line 1", source.label)))?;
    for stage in &mut stages {
        let renderer = match stage {
            Stage::Age => "age",
            Stage::Sops => "sops",
            _ => continue,
        };
        if sealed::site_has_own(context, renderer) {
            *stage = Stage::Python { renderer, options: "" };
        }
    }

    let mut rendering = Rendering {
        context,
        source: &source,
        declares_pipe: declared.is_some(),
        variables,
        lines: Lines::default(),
        printed: Vec::new(),
        map: SourceMap::new(&source),
    };
    let mut data = Value::from(&source.text);
    let reads_data = |stage: &Stage<'_>| matches!(stage, Stage::Yaml | Stage::Json | Stage::Toml);
    for stage in stages.into_iter().take_while(|stage| !(stops_at_data && reads_data(stage))) {
        // What is decrypted as text has its values found only by a later stage.
        if let (Stage::Gpg | Stage::Age, Value::Str(text)) = (stage, &data)
            && text.contains("-----BEGIN ")
        {
            ciphertext.get_or_insert_with(|| text.clone());
        }
        data = rendering.apply(stage, data)?;
    }
    if let Some(ciphertext) = ciphertext {
        sealed::note_secrets(&data, &ciphertext);
    }
    secrets::refuse_ciphertext(&data).context(|| &source.label)?;
    // A pipe that ends in text would otherwise hand on its own `#!` line.
    if declared.is_some()
        && let Value::Str(text) = &mut data
        && let Some((_, body)) = text.strip_prefix("#!").and_then(|rest| rest.split_once('\n'))
    {
        *text = body.into();
    }
    Ok(Document { data, lines: rendering.lines, map: Arc::new(rendering.map) })
}

/// A line such as `#!/bin/sh` is a script's own, and names no renderer.
pub(super) fn declared_pipe(text: &str) -> Option<&str> {
    text.lines().next()?.strip_prefix("#!").filter(|named| !named.trim_start().starts_with('/'))
}

pub fn stages<'a>(pipe: &'a str, is_plugin: &dyn Fn(&str) -> bool) -> Result<Vec<Stage<'a>>> {
    // Salt's old names for its two usual pipes.
    let pipe = match pipe.trim() {
        "yaml_jinja" => "jinja|yaml",
        "json_jinja" => "jinja|json",
        other => other,
    };
    let stages: Vec<_> = pipe.split('|').map(|written| stage(written.trim(), is_plugin)).collect::<Result<_>>()?;
    for stage in stages.iter().skip(1) {
        if let Stage::Python { renderer, .. } = stage
            && runs_its_input(renderer)
        {
            fail!("{renderer} must come first: it runs the file itself, and not what another renderer made of it");
        }
    }
    Ok(stages)
}

fn stage<'a>(written: &'a str, is_plugin: &dyn Fn(&str) -> bool) -> Result<Stage<'a>> {
    let (renderer, options) = written.split_once(' ').unwrap_or((written, ""));
    match written {
        "jinja" => Ok(Stage::Jinja),
        "yaml" => Ok(Stage::Yaml),
        "json" => Ok(Stage::Json),
        "toml" => Ok(Stage::Toml),
        "gpg" => Ok(Stage::Gpg),
        "age" => Ok(Stage::Age),
        "sops" => Ok(Stage::Sops),
        _ if written == "py" || is_plugin(&format!("{renderer}.render")) => Ok(Stage::Python { renderer, options }),
        other => Err(CallError::unsupported(format_args!(
            "brine lacks the renderer '{other}'; it has jinja, yaml, json, toml, gpg, age, sops and py, \
             and takes others from _renderers and python_packages"
        ))),
    }
}

/// One source on its way through a pipe.
struct Rendering<'a> {
    context: &'a dyn RenderContext,
    source: &'a Source,
    /// The pipe is that of the source's own `#!` line.
    declares_pipe: bool,
    variables: Dict,
    lines: Lines,
    /// Where the source's values stand in the text, if the last stage was Jinja and the first.
    printed: Vec<Printed>,
    map: SourceMap,
}

impl Rendering<'_> {
    fn apply(&mut self, stage: Stage<'_>, data: Value) -> Result<Value> {
        let label = &self.source.label;
        let printed = std::mem::take(&mut self.printed);
        match (stage, data) {
            (Stage::Gpg, data) => self.decrypt(data),
            (Stage::Age, data) => sealed::decrypt_values(self.context, self.source, data),
            // A file of sops was opened before the pipe began.
            (Stage::Sops, data) => Ok(data),
            (Stage::Python { renderer, options }, data) => self.run_python(renderer, options, data),
            (Stage::Jinja, Value::Str(text)) => {
                let jinja = &self.context.renderers().jinja;
                let (rendered, printed) =
                    jinja.render_data(self.context, self.source, &text, self.variables.clone())?;
                if text == self.source.text {
                    self.printed = printed;
                }
                Ok(rendered.into())
            }
            (Stage::Yaml, Value::Str(text)) => self.load_yaml(text, &printed),
            (Stage::Json, Value::Str(text)) => self.load_json(text),
            (Stage::Toml, Value::Str(text)) => match toml::load(&text) {
                Ok(data) => Ok(data),
                Err(problem) => fail!("{label}: invalid TOML: {problem}"),
            },
            (stage, other) => fail!("{label}: the {stage:?} renderer takes text, not {}", other.kind()),
        }
    }

    /// A host that could have any text decrypted could read every other host's secrets.
    fn decrypt(&self, data: Value) -> Result<Value> {
        let label = &self.source.label;
        if self.source.from_host {
            fail!("{label}: text from a host cannot use gpg");
        }
        self.context.renderers().gpg.decrypt_all(data).map_err(|error| error.within(label))
    }

    /// It runs code with the operator's rights, so only the project's own files may use it.
    fn run_python(&self, renderer: &str, options: &str, data: Value) -> Result<Value> {
        let Self { source, context, .. } = *self;
        // Any other text may have come from a host, and a host may name any file and any renderer.
        let is_operators = !context.serves_host() || (source.is_project_file && self.declares_pipe);
        if !is_operators || (runs_its_input(renderer) && !source.is_project_file) {
            fail!(
                "{}: the {renderer} renderer runs only a file of the roots that starts with #!{renderer}",
                source.label
            );
        }
        let stage = PythonStage {
            source,
            files: context.tree(source.roots),
            renderer,
            options,
            data,
            variables: self.variables.clone(),
            is_template: false,
        };
        context.run_python(stage).map_err(|error| error.within(&source.label))
    }

    fn load_yaml(&mut self, text: String, printed: &[Printed]) -> Result<Value> {
        let loaded = self.context.renderers().yaml.parsed(&text, || {
            let (mut data, lines) = yaml::load_with_lines(&text)?;
            data.set_ordered(true);
            Ok((data, Arc::new(lines)))
        });
        if let Err(error) = &loaded
            && let Some(line) = blame::template_line(&text, printed, error)
        {
            return Err(self.map.value_error(line, error.line, &error.problem));
        }
        self.map.set_rendered(text);
        let (data, lines) = loaded.map_err(|error| self.map.syntax_error(error.line, "YAML", &error.problem))?;
        self.lines = lines;
        Ok(data)
    }

    fn load_json(&mut self, text: String) -> Result<Value> {
        // JSON has no comments, so the `#!` line must go. Its line break stays, to keep the numbers of the others.
        let body = if self.declares_pipe { text.trim_start_matches(|c| c != '\n') } else { &text };
        let loaded = if body.trim().is_empty() { Ok(Value::None) } else { json::load(body) };
        self.map.set_rendered(text);
        loaded.map_err(|error| self.map.syntax_error(error.line(), "JSON", &error.to_string()))
    }
}
