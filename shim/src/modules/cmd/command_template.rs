//! The arguments with which a command or a script is rendered as a template.

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::{Args, Result};

use super::shell::Settings;
use crate::Controller;
use crate::source::Templating;

#[derive(Clone, Params)]
pub struct CommandTemplate {
    pub template: Option<String>,
    /// Both are merged over the host's pillar, for this template alone.
    pillar: Option<Dict>,
    pillar_override: Option<Dict>,
    pillarenv: Option<String>,
}

impl CommandTemplate {
    /// `None` without an engine.
    pub fn with_variables(&self, controller: &Controller, variables: &Dict) -> Result<Option<Templating>> {
        let Some(mut templating) = Templating::new(self.template.as_deref(), None, Some(variables)) else {
            return Ok(None);
        };
        let overrides = self.pillar_override.as_ref().or(self.pillar.as_ref());
        if overrides.is_some() || self.pillarenv.is_some() {
            let args = Args::default().with("pillar", overrides.cloned()).with("pillarenv", self.pillarenv.as_ref());
            templating.variables.insert("pillar", controller.call("pillar.items", args)?.value);
        }
        Ok(Some(templating))
    }

    /// Returns the rendered command, and renders the `cwd` of its settings.
    pub fn render(&self, controller: &Controller, line: Value, settings: &mut Settings) -> Result<Value> {
        let Some(templating) = self.with_variables(controller, &Dict::new())? else { return Ok(line) };
        let render = |name: &str, text: String| -> Result<Value> {
            Ok(Value::from_bytes(templating.render_text(controller, name, text)?.read(controller)?))
        };
        if let Some(cwd) = &mut settings.cwd {
            *cwd = render("the cwd", cwd.to_string_lossy().into())?.to_string().into();
        }
        match line {
            Value::Str(text) => render("the command", text),
            words => Ok(words),
        }
    }
}
