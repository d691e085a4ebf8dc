//! The arguments with which a state renders its source as a template.

use brine_data::Dict;
use brine_macros::Params;

use super::Templating;

#[derive(Params)]
pub struct TemplateArgs {
    template: Option<brine_data::Value>,
    context: Option<Dict>,
    defaults: Option<Dict>,
}

impl TemplateArgs {
    pub fn is_on(&self) -> bool {
        self.template.as_ref().is_some_and(|engine| engine.is_truthy())
    }

    pub fn templating(&self) -> Option<Templating> {
        if !self.is_on() {
            return None;
        }
        let engine = self.template.as_ref()?.to_string();
        Templating::new(Some(&engine), self.defaults.as_ref(), self.context.as_ref())
    }
}
