//! The functions for images and registries.

use std::collections::BTreeSet;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Args, Result, Returned, Varargs, fail};

use super::{by_id, get, inspect_one};
use crate::modules::docker::api::Docker;
use crate::modules::docker::{at, images};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "docker" contends Nothing: list_images, list_tags, inspect_image, resolve_image_id, pull, load, build, tag, rmi,
    login);

fn in_words(bytes: f64) -> String {
    let mut size = bytes;
    for unit in ["KiB", "MiB", "GiB", "TiB"] {
        size /= 1024.0;
        if (1.0..1024.0).contains(&size) {
            return format!("{size:.1} {unit}");
        }
    }
    format!("{bytes:.0} bytes")
}

/// Describe the images that have a tag, or `all`, by ID.
#[function(name = "images", reads_only)]
fn list_images(
    probe: &Probe,
    #[default(false)] verbose: bool,
    #[keyword]
    #[default(false)]
    all: bool,
) -> Result<Dict> {
    let mut found = by_id(probe, &get(probe, &format!("/images/json?all={all}"))?, verbose.then_some("images"))?;
    found.retain(|_, image| all || at(image, "RepoTags").as_items().iter().any(|tag| tag != "<none>:<none>"));
    for image in found.values_mut().filter_map(Value::as_dict_mut) {
        for key in ["Size", "VirtualSize"] {
            if let Some(bytes) = image.get(key).and_then(Value::as_f64) {
                image.insert(format!("{key}_Human"), in_words(bytes));
            }
        }
    }
    Ok(found)
}

/// List the tags of all images.
#[function(reads_only)]
fn list_tags(probe: &Probe) -> Result<BTreeSet<String>> {
    Ok(images::inventory(probe, &Docker::new(probe)?)?.1)
}

/// Describe an image.
#[function(reads_only)]
fn inspect_image(probe: &Probe, name: String) -> Result<Value> {
    inspect_one(probe, "images", &images::in_full(&name))
}

/// Return an image's ID, or False.
#[function(reads_only)]
fn resolve_image_id(probe: &Probe, name: String) -> Result<Value> {
    Ok(images::id_of(probe, &Docker::new(probe)?, &name)?.map_or(false.into(), Value::from))
}

/// Pull an image, with what `docker login` stored for its registry.
#[function(lacks(insecure_registry, api_response), ignores(client_timeout))]
fn pull(host: &Host, image: String) -> Result<Dict> {
    images::pull(host, &Docker::new(host)?, &image)
}

fn both<'a>(repository: &'a Option<String>, tag: &'a Option<String>) -> Result<Option<(&'a str, &'a str)>> {
    if repository.is_some() != tag.is_some() {
        fail!("If tagging, both a repository and tag are required");
    }
    Ok(repository.as_deref().zip(tag.as_deref()))
}

/// Load an archive of `docker save`, from a path or a URL.
#[function]
fn load(host: &Host, path: String, repository: Option<String>, tag: Option<String>) -> Result<Dict> {
    images::load(host, &Docker::new(host)?, &path, both(&repository, &tag)?)
}

/// Build an image from a folder of the host.
#[function(lacks(api_response, fileobj))]
fn build(
    host: &Host,
    path: String,
    repository: Option<String>,
    tag: Option<String>,
    #[default(true)] cache: bool,
    #[default(true)] rm: bool,
    #[keyword] dockerfile: Option<String>,
    buildargs: Option<Value>,
) -> Result<Dict> {
    let name = both(&repository, &tag)?.map(|(repository, tag)| format!("{repository}:{tag}"));
    let options = dict! { "cache" => cache, "rm" => rm, "dockerfile" => dockerfile, "buildargs" => buildargs };
    images::build(host, &Docker::new(host)?, &path, name.as_deref(), &options.into())
}

/// Give an image another name.
#[function(ignores(force))]
fn tag(host: &Host, name: String, repository: String, #[default("latest")] tag: String) -> Result<bool> {
    images::tag(host, &Docker::new(host)?, &name, &repository, &tag).map(|()| true)
}

/// The function fails if the result's `retcode` says so.
fn with_status(result: Dict) -> Returned {
    let status = i32::from(result.flag("retcode"));
    Returned::with_retcode(Value::from(result), status)
}

/// Remove images by tag or ID, and list the `Layers` and `Tags` that went.
#[function]
fn rmi(host: &Host, names: Varargs, #[default(false)] force: bool, #[default(true)] prune: bool) -> Result<Returned> {
    let names = Vec::from_iter(names.0.iter().map(Value::to_string));
    images::remove(host, &Docker::new(host)?, &names, force, prune).map(with_status)
}

/// Log in to these registries, or to all, of the settings `docker-registries` and `*-docker-registries`.
#[function]
fn login(host: &Host, registries: Varargs) -> Result<Returned> {
    let ask = Args::positional(["*docker-registries"]).with("wildcard", true);
    let settings = host.controller().call("config.option", ask)?.value;
    let known: Dict =
        settings.as_dict().into_iter().flatten().filter_map(|(_, some)| some.as_dict()).flatten().collect();
    let names = if registries.0.is_empty() { known.keys().cloned().collect() } else { registries.0 };

    let (mut results, mut errors) = (Dict::new(), Vec::new());
    for name in names {
        let part = |key| known.get(&name).and_then(|login| login.get(key)).map(Value::to_string);
        let (Some(user), Some(password)) = (part("username"), part("password")) else {
            errors.push(format!("docker-registries has no username and password for '{name}'"));
            continue;
        };
        let command = Docker::new(host)?.program().args(["login", "--password-stdin", "--username", &user, "--"]);
        let registry = Some(name.to_string()).filter(|name| !name.eq_ignore_ascii_case("hub"));
        let done = host.run(&command.args(registry).stdin(password))?.checked();
        results.insert(name, done.is_ok());
        errors.extend(done.err().map(|error| error.message));
    }
    Ok(with_status(dict! { "retcode" => i32::from(!errors.is_empty()), "Errors" => errors, "Results" => results }))
}
