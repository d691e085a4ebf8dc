//! The `xml` filter. A key is an element, a list repeats it, and the scalars of a dict are its attributes.

use brine_data::Value;

use crate::fault::{Result, fail};
use crate::object::Obj;
use crate::python::Table;
use crate::runtime::Call;

pub const FILTERS: Table = &[("xml", xml)];

fn xml(mut call: Call<'_, '_, '_>) -> Result {
    let data = call.subject()?.to_data()?;
    let Some((name, content)) = data.as_single_entry().filter(|(_, content)| content.as_list().is_none()) else {
        fail!("expected a dict with one key, which names the root element");
    };
    let mut out = String::from("<?xml version=\"1.0\" ?>\n");
    element(&name.to_string(), content, 0, &mut out);
    Ok(Obj::Markup(out.into()))
}

fn element(name: &str, content: &Value, depth: usize, out: &mut String) {
    let margin = " ".repeat(depth);
    let mut attributes = String::new();
    let mut children = String::new();
    match content {
        Value::List(items) => {
            for item in items {
                element(name, item, depth, out);
            }
            return;
        }
        Value::Dict(dict) => {
            for (key, value) in dict {
                if value.is_container() {
                    element(&key.to_string(), value, depth + 1, &mut children);
                } else {
                    attributes += &format!(" {key}=\"{}\"", escape(value));
                }
            }
            if !children.is_empty() {
                children = format!("\n{children}{margin}");
            }
        }
        scalar => children = escape(scalar),
    }
    let rest = if children.is_empty() { "/>".into() } else { format!(">{children}</{name}>") };
    *out += &format!("{margin}<{name}{attributes}{rest}\n");
}

fn escape(value: &Value) -> String {
    value.to_string().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
