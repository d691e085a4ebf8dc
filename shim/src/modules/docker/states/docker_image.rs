//! Images.

use brine_data::{Dict, Value};
use brine_macros::{Params, state};
use brine_wire::{Result, fail};

use crate::modules::docker::api::Docker;
use crate::modules::docker::images;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "docker_image" contends Nothing, retries_reactions: present, absent);

#[derive(Params)]
struct Arguments {
    name: String,
    tag: Option<String>,
    build: Option<String>,
    load: Option<String>,
    #[default(false)]
    force: bool,
    #[keyword]
    #[default(60)]
    client_timeout: u32,
    dockerfile: Option<String>,
    /// More of the arguments of `docker.build`.
    kwargs: Option<Dict>,
}

/// Pull an image that is missing, or `build` it from a folder of the host, or `load` it from an archive.
///
/// With `force`, or when a watched state changes, that is done even if it is there.
#[state(loose, lacks(sls, insecure_registry), ignores(base, pillarenv, pillar), on_watch = renewed)]
fn present(probe: &Probe, #[flatten] arguments: Arguments) -> Result<Plan> {
    let Arguments { name, tag, build, load, force, client_timeout, dockerfile, kwargs } = arguments;
    let tag = tag.filter(|tag| !tag.is_empty());
    let verb = match (&build, &load) {
        (Some(_), Some(_)) => fail!("Only one of 'build' and 'load' is permitted."),
        (None, None) => "pulled",
        _ if tag.is_none() => fail!("The 'tag' argument is required if 'build' or 'load' is used."),
        (Some(_), None) => "built",
        (None, Some(_)) => "loaded",
    };
    let mut options = kwargs.unwrap_or_default();
    if let Some(key) = options.keys().find(|key| !matches!(key.as_str(), Some("buildargs" | "cache" | "rm"))) {
        fail!("brine does not support '{key}' in kwargs");
    }
    options.insert("dockerfile", dockerfile);

    let docker = Docker::with_timeout(probe, client_timeout)?;
    let image = tag.as_ref().map_or(name.clone(), |tag| format!("{name}:{tag}"));
    let before = images::id_of(probe, &docker, &image)?;
    if before.is_some() && !force {
        return Ok(Plan::settled(format!("Image {image} already present")));
    }
    Ok(Plan::pending(remark(format!("Image {image} will be {verb}")), move |host, report| {
        let result = match (build, load) {
            (Some(folder), _) => images::build(host, &docker, &folder, Some(&image), &options.into())?,
            (_, Some(url)) => images::load(host, &docker, &url, Some((&name, &tag.unwrap_or_default())))?,
            _ => images::pull(host, &docker, &image)?,
        };
        match images::id_of(host, &docker, &image)? {
            None => fail!("Image '{image}' was {verb}, and yet is not there"),
            after if after == before => report.say(format!("Image '{image}' was {verb}, but there were no changes")),
            Some(_) => {
                report.changes = result;
                report.say(format!("Image '{image}' was {verb}"));
            }
        }
        Ok(())
    }))
}

#[state]
fn renewed(probe: &Probe, #[flatten] arguments: Arguments) -> Result<Plan> {
    present(probe, Arguments { force: true, ..arguments })
}

/// Remove an image's tag, or each of `images`. The image goes with its last tag; one that is in use needs `force`.
#[state]
fn absent(probe: &Probe, name: String, images: Option<Vec<String>>, #[default(false)] force: bool) -> Result<Plan> {
    let docker = Docker::new(probe)?;
    let names = images.unwrap_or(vec![name]);
    let mut due = Vec::new();
    for name in &names {
        if images::find(probe, &docker, name)?.is_some() {
            due.push(images::in_full(name));
        }
    }
    let (forecast, done) = match (&names[..], &due[..]) {
        ([name], []) => return Ok(Plan::settled(format!("Image {name} is not present"))),
        (_, []) => return Ok(Plan::settled("All specified images are not present")),
        (_, [one]) => (format!("Image {one} will be removed"), format!("Image {one} was removed")),
        _ => {
            let all = due.join(", ");
            (
                format!("The following images will be removed: {all}"),
                format!("The following images were removed: {all}"),
            )
        }
    };
    Ok(Plan::pending(remark(forecast), move |host, report| {
        let mut result = images::remove(host, &docker, &due, force, true)?;
        let errors = result.remove("Errors");
        if errors.is_none() || result.flag("Tags") || result.flag("Layers") {
            report.changes = result;
        }
        if let Some(errors) = errors {
            fail!("{}", Vec::from_iter(errors.as_items().iter().map(Value::to_string)).join("; "));
        }
        report.say(done);
        Ok(())
    }))
}
