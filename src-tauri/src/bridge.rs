//! A command is written once, in one of these two macros. They register it, and `typescript.rs` reads its signature.

use tauri::ipc::Invoke;

use crate::{
    clients, commands, destinations, files, incident, login, news, overview, safe, sessions, updates,
};

const MODULES: [&[Command]; 11] = [
    commands::COMMANDS,
    destinations::COMMANDS,
    files::COMMANDS,
    incident::COMMANDS,
    login::COMMANDS,
    news::COMMANDS,
    overview::COMMANDS,
    clients::COMMANDS,
    safe::COMMANDS,
    sessions::COMMANDS,
    updates::COMMANDS,
];

pub(crate) struct Command {
    pub(crate) name: &'static str,
    pub(crate) handle: fn(Invoke) -> bool,
    #[cfg(test)]
    pub(crate) describe: fn(&mut crate::typescript::Signature),
}

pub(crate) fn all() -> impl Iterator<Item = &'static Command> {
    MODULES.into_iter().flatten()
}

/// Returns whether there is such a command.
pub(crate) fn handle(invoke: Invoke) -> bool {
    all().find(|command| command.name == invoke.message.command()).is_some_and(|it| (it.handle)(invoke))
}

/// Commands that need the shell, as ordinary functions. Call it with parentheses, or rustfmt skips them.
macro_rules! shell_commands {
    ($(
        $(#[doc = $doc:literal])*
        async fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> Result<$result:ty, Error> $body:block
    )*) => {
        $(
            #[tauri::command]
            async fn $name($($argument: $type),*) -> Result<$result, Error> $body
        )*

        pub(crate) const COMMANDS: &[$crate::bridge::Command] = &[$($crate::bridge::Command {
            name: stringify!($name),
            handle: tauri::generate_handler![$name],
            #[cfg(test)]
            describe: |signature| {
                use $crate::typescript::*;
                $(signature.document($doc);)*
                $(Argument::<$type>::describe(stringify!($argument), signature);)*
                signature.returns::<$result>();
            },
        }),*];
    };
}

/// Commands that only call the core, which goes by the name between the bars.
/// With `in session` a command takes a channel, through which the web view follows, answers and cancels it.
macro_rules! core_commands {
    (|$core:ident| $(
        $(#[doc = $doc:literal])*
        $name:ident($($argument:ident: $type:ty),*) $(in $session:ident)? -> $result:ty = $call:expr;
    )*) => {
        $crate::bridge::shell_commands!($(
            $(#[doc = $doc])*
            async fn $name(
                shell: tauri::State<'_, $crate::Shell>,
                $($argument: $type,)*
                $(channel: $crate::bridge::core_commands!(@channel $session),)?
            ) -> Result<$result, Error> {
                let $core = shell.owner().await?;
                $crate::bridge::core_commands!(@run $call $(, shell, channel, $session)?)
            }
        )*);
    };
    (@channel $session:ident) => { tauri::ipc::Channel<$crate::sessions::Event> };
    (@run $call:expr) => { $call };
    (@run $call:expr, $shell:ident, $channel:ident, $session:ident) => {
        $shell.sessions.run($channel, |$session| async move { $call }).await
    };
}

pub(crate) use {core_commands, shell_commands};
