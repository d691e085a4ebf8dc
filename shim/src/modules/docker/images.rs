//! Pulling, loading, building and removing images.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use brine_data::{Dict, Value, dict, json};
use brine_wire::{Context, Result, fail};

use super::api::{Docker, encoded, to_json};
use super::{at, dict_at, forms, short, text_at};
use crate::host::files;
use crate::host::process::Command;
use crate::source::{self, Verification};
use crate::{Host, Probe, text};

const HUB: &str = "https://index.docker.io/v1/";

/// With its tag. Docker would take a bare name for the start of an ID, or pull all of its tags.
pub fn in_full(image: &str) -> String {
    let is_id = image.len() >= 12 && image.bytes().all(|digit| digit.is_ascii_hexdigit());
    let has_tag = image.rsplit('/').next().is_some_and(|last| last.contains(':'));
    if is_id || has_tag { image.into() } else { format!("{image}:latest") }
}

pub fn find(probe: &Probe, docker: &Docker, image: &str) -> Result<Option<Value>> {
    docker.find(probe, "images", &in_full(image))
}

pub fn id_of(probe: &Probe, docker: &Docker, image: &str) -> Result<Option<String>> {
    Ok(find(probe, docker, image)?.map(|found| text_at(&found, "Id").into()))
}

/// The IDs of all images, and their tags.
pub fn inventory(probe: &Probe, docker: &Docker) -> Result<(BTreeSet<String>, BTreeSet<String>)> {
    let all = docker.get(probe, "/images/json?all=1")?;
    let tags = all.as_items().iter().flat_map(|image| at(image, "RepoTags").as_items()).map(Value::to_string);
    let ids = all.as_items().iter().map(|image| text_at(image, "Id").into());
    Ok((ids.collect(), tags.filter(|tag| tag != "<none>:<none>").collect()))
}

/// What `docker login` stored for the image's registry, in its file or with a credential helper.
fn credentials(probe: &Probe, image: &str) -> Result<Option<Dict>> {
    let is_registry = |first: &&str| (first.contains(['.', ':']) || *first == "localhost") && *first != "docker.io";
    let registry = image.split_once('/').map(|(first, _)| first).filter(is_registry).unwrap_or(HUB);
    let folder =
        probe.variables().remove("DOCKER_CONFIG").map_or_else(|| files::expand_home("~/.docker"), PathBuf::from);
    let path = folder.join("config.json");
    let content = text::read_or_empty(&path)?;
    if content.trim().is_empty() {
        return Ok(None);
    }
    let Ok(config) = json::load(content.trim_start_matches('\u{feff}')) else {
        fail!("{} is not JSON", path.display())
    };

    let login = |user: &str, secret: &str| match user {
        "<token>" => dict! { "identitytoken" => secret, "serveraddress" => registry },
        _ => dict! { "username" => user, "password" => secret, "serveraddress" => registry },
    };
    if let Some(helper) =
        at(&config, "credHelpers").get(registry).or(config.get("credsStore")).filter(|name| name.is_truthy())
    {
        let said = probe.inspect(&Command::new(format!("docker-credential-{helper}")).arg("get").stdin(registry))?;
        if let Ok(found) = json::load(&said.text()) {
            return Ok(Some(login(text_at(&found, "Username"), text_at(&found, "Secret"))));
        }
    }
    let host_of = |url: &str| url.rsplit("://").next().and_then(|rest| rest.split('/').next()).map(String::from);
    let stored = dict_at(&config, "auths").into_iter().find(|(url, _)| host_of(&url.to_string()) == host_of(registry));
    Ok(stored.and_then(|(_, entry)| {
        if let Some(token) = at(&entry, "identitytoken").as_str() {
            return Some(login("<token>", token));
        }
        let pair = String::from_utf8(STANDARD.decode(text_at(&entry, "auth")).ok()?).ok()?;
        pair.split_once(':').map(|(user, password)| login(user, password))
    }))
}

pub fn pull(host: &Host, docker: &Docker, image: &str) -> Result<Dict> {
    let start = Instant::now();
    let login = credentials(host, image)?.map(|login| URL_SAFE.encode(to_json(&login.into())));
    let header = login.map(|login| format!("X-Registry-Auth: {login}\r\n")).unwrap_or_default();
    let path = format!("/images/create?fromImage={}", encoded(&in_full(image)));
    let reply =
        docker.change(host, "POST", &path, &header, &Value::None).context(|| format!("Failed to pull {image}"))?;

    // The answer began before the pull ended, so a failure is one of its events.
    let (mut pulled, mut had, mut status) = (Vec::new(), Vec::new(), None);
    for event in String::from_utf8_lossy(&reply.body).lines().filter_map(|line| json::load(line).ok()) {
        if let Some(error) = at(&event, "errorDetail").get("message").or(event.get("error")) {
            fail!("Failed to pull {image}: {error}");
        }
        match text_at(&event, "status") {
            "Pull complete" => pulled.push(at(&event, "id").clone()),
            "Already exists" => had.push(at(&event, "id").clone()),
            other => status = other.strip_prefix("Status: ").map(String::from).or(status),
        }
    }
    let Some(status) = status else { fail!("Failed to pull {image}: Docker's answer broke off") };
    let mut result = dict! { "Time_Elapsed" => start.elapsed().as_secs_f64(), "retcode" => 0, "Status" => status };
    let mut layers = dict! { "Pulled" => pulled, "Already_Pulled" => had };
    layers.retain(|_, ids| ids.is_truthy());
    if !layers.is_empty() {
        result.insert("Layers", layers);
    }
    Ok(result)
}

/// Pulls the image if it is missing, and then gives the result of that.
pub fn obtain(host: &Host, docker: &Docker, image: &str) -> Result<Option<Dict>> {
    match find(host, docker, image)? {
        Some(_) => Ok(None),
        None => pull(host, docker, image).map(Some),
    }
}

pub fn tag(host: &Host, docker: &Docker, image: &str, repository: &str, tag: &str) -> Result<()> {
    let path = format!("/images/{}/tag?repo={}&tag={}", encoded(&in_full(image)), encoded(repository), encoded(tag));
    docker.post(host, &path, &Value::None).map(drop)
}

/// Loads an archive of `docker save`. `name` is a repository and a tag for its one image.
pub fn load(host: &Host, docker: &Docker, url: &str, name: Option<(&str, &str)>) -> Result<Dict> {
    let start = Instant::now();
    let (before, _) = inventory(host, docker)?;
    let mut copy = None;
    let path = if url.starts_with('/') {
        Path::new(url)
    } else {
        copy.insert(source::fetch(host, url, None, &Verification::NONE)?.to_large_scratch(host)?)
    };
    let said = host.run(&docker.program().args(["load", "--quiet", "--input"]).arg(path))?.checked()?.text();

    let mut loaded = BTreeSet::new();
    for (_, image) in
        said.lines().filter(|line| line.starts_with("Loaded image")).filter_map(|line| line.split_once(": "))
    {
        loaded.extend(id_of(host, docker, image)?);
    }
    let shown = source::url::redact(url);
    if loaded.is_empty() {
        fail!("Docker loaded no image from {shown}: {said}");
    }
    let layers: Value = inventory(host, docker)?.0.difference(&before).map(|id| short(id)).collect();
    let mut result = dict! { "Time_Elapsed" => start.elapsed().as_secs_f64(), "Path" => &shown, "Layers" => layers };
    if let Some((repository, label)) = name {
        let full = format!("{repository}:{label}");
        if !id_of(host, docker, &full)?.is_some_and(|id| loaded.contains(&id)) {
            let (Some(only), 1) = (loaded.first(), loaded.len()) else {
                fail!("{shown} holds several images, and none of them is {full}");
            };
            tag(host, docker, only, repository, label)?;
        }
        result.insert("Image", full);
    }
    Ok(result)
}

/// `options` may hold `dockerfile`, `cache`, `rm` and `buildargs`.
pub fn build(host: &Host, docker: &Docker, folder: &str, name: Option<&str>, options: &Value) -> Result<Dict> {
    let start = Instant::now();
    let mut command = docker.program().args(["build", "--quiet"]).args(name.map(|name| format!("--tag={name}")));
    if let Some(file) = at(options, "dockerfile").as_str() {
        let file = if Path::new(folder).is_dir() { Path::new(folder).join(file) } else { file.into() };
        command = command.arg("--file").arg(file);
    }
    for (option, flag) in [("cache", "--no-cache"), ("rm", "--rm=false")] {
        command = command.args((at(options, option).as_bool() == Some(false)).then_some(flag));
    }
    // A value may be a secret, so it travels in the environment. These names would steer `docker` itself.
    for (key, value) in forms::pairs(at(options, "buildargs"), '=', None)? {
        let key = key.to_string();
        command = if matches!(key.as_str(), "HOME" | "PATH") || key.starts_with("DOCKER_") {
            command.arg(format!("--build-arg={key}={value}"))
        } else {
            command.arg(format!("--build-arg={key}")).env(key, value.to_string())
        };
    }
    let said = host.run(&command.args(["--", folder]))?.checked()?.text();
    let image = docker.inspect(host, "images", name.or(said.lines().last()).unwrap_or_default())?;
    let (id, tags) = (short(text_at(&image, "Id")), at(&image, "RepoTags"));
    Ok(dict! { "Time_Elapsed" => start.elapsed().as_secs_f64(), "Id" => id, "Image" => tags })
}

/// Tries each. The result lists the `Layers` and `Tags` that went, and any `Errors`.
pub fn remove(host: &Host, docker: &Docker, images: &[String], force: bool, prune: bool) -> Result<Dict> {
    let (ids, tags) = inventory(host, docker)?;
    let delete = |image: &String| {
        docker.delete(host, &format!("/images/{}?force={force}&noprune={}", encoded(&in_full(image)), !prune)).err()
    };
    let errors: Value = images.iter().filter_map(delete).map(|error| error.message).collect();
    let (ids_left, tags_left) = inventory(host, docker)?;
    let mut result = dict! {
        "Layers" => ids.difference(&ids_left).collect::<Value>(),
        "Tags" => tags.difference(&tags_left).collect::<Value>(),
        "retcode" => i32::from(errors.is_truthy()),
    };
    if errors.is_truthy() {
        result.insert("Errors", errors);
    }
    Ok(result)
}
