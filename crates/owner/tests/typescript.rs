//! The window's TypeScript types are generated from the Rust ones.

use std::collections::BTreeMap;
use std::path::Path;

use aegis_owner_core::*;
use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::default();
        if T::output_path().is_none() {
            return;
        }
        let declaration = T::decl(&config);
        match self.0.insert(T::ident(&config), declaration.clone()) {
            None => T::visit_dependencies(self),
            Some(earlier) => assert_eq!(earlier, declaration, "two types share a name"),
        }
    }
}

macro_rules! declarations {
    ($($root:ty),*) => {{
        let mut all = Declarations::default();
        $(all.visit::<$root>();)*
        all.0.into_values().map(|declaration| format!("export {declaration}\n")).collect::<Vec<_>>()
    }};
}

#[test]
fn the_windows_types_are_current() {
    let declarations = declarations!(
        ActivityFilter,
        ActivityPage,
        AddedChannel,
        NewChannel,
        AgentView,
        Diagnosis,
        ExportFormat,
        GatewayView,
        HistoryGap,
        RecipientList,
        Spending,
        Recap,
        WatchState,
        Alert,
        Contact,
        Remedy,
        Restored,
        Freeze,
        Addition,
        PolicyFileView,
        Draft,
        Error,
        FieldCheck,
        FormCheck,
        FundingAdvice,
        GuardianReport,
        HoldView,
        WalletAccount,
        NetworkReport,
        NetworkSettings,
        NetworkView,
        OpenOrder,
        Order,
        Outcome,
        PracticeView,
        Progress,
        Question,
        Review,
        StandingStop,
        StopPart,
        WalletChoice
    );
    let generated = format!(
        "// Generated from the Rust types by crates/owner/tests/typescript.rs.\n\n{}",
        declarations.join("\n")
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../ui/src/lib/backend/types.ts");
    if std::fs::read_to_string(&path).ok().as_ref() != Some(&generated) {
        std::fs::write(&path, generated).unwrap();
        panic!("{} was stale and has been rewritten: commit it", path.display());
    }
}
