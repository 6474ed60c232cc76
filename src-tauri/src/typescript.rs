//! Writes the TypeScript that calls each command, and the types that their signatures reach.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::marker::PhantomData;
use std::path::Path;

use aegis_owner_core::defaults;
use tauri::ipc::Channel;
use tauri::{AppHandle, State, Window};
use ts_rs::{Config, TS, TypeVisitor};

use crate::sessions::Event;
use crate::{Shell, bridge};

const HEADER: &str = "// Generated from the shell's commands by src-tauri/src/typescript.rs.\n\n";

#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return T::visit_generics(self);
        }
        let declaration = T::decl(&Config::default());
        match self.0.insert(T::ident(&Config::default()), declaration.clone()) {
            None => T::visit_dependencies(self),
            Some(earlier) => assert_eq!(earlier, declaration, "two types share a name"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Signature {
    docs: String,
    parameters: Vec<String>,
    /// Of the object that is sent.
    fields: Vec<String>,
    result: String,
    /// Its own, and those of the commands before it.
    types: Declarations,
}

impl Signature {
    pub(crate) fn document(&mut self, line: &str) {
        self.docs += line;
    }

    pub(crate) fn returns<T: TS + 'static>(&mut self) {
        self.result = self.name_of::<T>();
    }

    fn name_of<T: TS + 'static>(&mut self) -> String {
        self.types.visit::<T>();
        T::name(&Config::default())
    }

    fn takes(&mut self, parameter: String, field: String) {
        self.parameters.push(parameter);
        self.fields.push(field);
    }
}

/// Its type picks one of three `describe`s. One trait for all would conflict, as Tauri's types could gain `TS`.
pub(crate) struct Argument<T>(PhantomData<T>);

pub(crate) trait Data {
    fn describe(name: &str, signature: &mut Signature);
}

impl<T: TS + 'static> Data for Argument<T> {
    fn describe(name: &str, signature: &mut Signature) {
        let (name, data) = (camel_case(name), signature.name_of::<T>());
        signature.takes(format!("{name}: {data}"), name);
    }
}

impl<T: TS + 'static> Argument<Channel<T>> {
    pub(crate) fn describe(name: &str, signature: &mut Signature) {
        let (name, message) = (camel_case(name), signature.name_of::<T>());
        if message == Event::name(&Config::default()) {
            signature.takes("session: Session".into(), format!("{name}: session.channel"));
        } else {
            signature.takes(
                format!("{name}: (message: {message}) => void"),
                format!("{name}: new Channel({name})"),
            );
        }
    }
}

/// Tauri supplies these, so the web view sends nothing for them.
pub(crate) trait Supplied {
    fn describe(_: &str, _: &mut Signature) {}
}

impl Supplied for Argument<AppHandle> {}
impl Supplied for Argument<State<'_, Shell>> {}
impl Supplied for Argument<Window> {}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap().to_owned();
    words
        .map(|word| word.split_at(1))
        .fold(first, |all, (initial, rest)| all + &initial.to_uppercase() + rest)
}

fn generate() -> [(&'static str, String); 3] {
    let (mut declarations, mut calls, mut words) =
        (Declarations::default(), BTreeMap::new(), BTreeSet::new());
    for bridge::Command { name, describe, .. } in bridge::all() {
        let mut signature = Signature { types: declarations, ..Signature::default() };
        describe(&mut signature);
        let Signature { docs, parameters, fields, result, types } = signature;
        let docs =
            if docs.is_empty() { docs } else { format!("  /**{} */\n", docs.replace("`None`", "`null`")) };
        let sent = if fields.is_empty() { String::new() } else { format!(", {{ {} }}", fields.join(", ")) };
        let call = format!("({}) => invoke<{result}>(\"{name}\"{sent})", parameters.join(", "));
        words.extend(call.split(|letter: char| !letter.is_alphanumeric()).map(String::from));
        let earlier = calls.insert(name, format!("{docs}  {}: {call},\n", camel_case(name)));
        assert_eq!(earlier, None, "two commands share a name");
        declarations = types;
    }
    let named: Vec<_> = declarations.0.keys().filter(|name| words.contains(*name)).cloned().collect();
    let commands = format!(
        "import {{ Channel, invoke }} from \"@tauri-apps/api/core\";\n\
         import type {{ Session }} from \"./session\";\n\
         import type {{ {} }} from \"./types\";\n\n\
         export const backend = {{\n{}}};\n",
        named.join(", "),
        calls.into_values().collect::<String>()
    );
    let types: Vec<_> =
        declarations.0.values().map(|declaration| format!("export {declaration}\n")).collect();
    let defaults = serde_json::json!({
        "activityRows": defaults::ACTIVITY_ROWS,
        "renewFor": defaults::RENEW_FOR,
        "reportDays": defaults::REPORT_DAYS,
        "spendingDays": defaults::SPENDING_DAYS,
    });
    let defaults = format!("export const defaults = {defaults:#};\n");
    [("commands.ts", commands), ("defaults.ts", defaults), ("types.ts", types.join("\n"))]
}

#[test]
fn the_windows_commands_and_types_are_current() {
    let mut stale = Vec::new();
    for (name, text) in generate() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ui/src/lib/backend").join(name);
        let text = format!("{HEADER}{text}");
        if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
            fs::write(path, text).unwrap();
            stale.push(name);
        }
    }
    assert!(
        stale.is_empty(),
        "{stale:?} in ui/src/lib/backend were stale and have been rewritten: commit them"
    );
}
