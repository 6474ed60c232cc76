//! How the core is put together.

/// Declares a part: the other parts that it is given, which are all that it can touch, and any state of its own.
macro_rules! part {
    (
        $(#[$doc:meta])*
        $name:ident { $($visibility:vis $part:ident: $kind:ty),* $(,)? }
        $(state { $($(#[$state_doc:meta])* $state:ident: $state_kind:ty),* $(,)? })?
    ) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub(crate) struct $name {
            $($visibility $part: std::sync::Arc<$kind>,)*
            $($($(#[$state_doc])* $state: $state_kind,)*)?
        }

        impl $name {
            #[allow(clippy::too_many_arguments, reason = "each is a part of its own type")]
            pub(crate) fn new($($part: &std::sync::Arc<$kind>),*) -> std::sync::Arc<Self> {
                std::sync::Arc::new(Self { $($part: $part.clone(),)* $($($state: Default::default(),)*)? })
            }
        }
    };
}

pub(crate) use part;
