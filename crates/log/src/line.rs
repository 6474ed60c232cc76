//! An event as one line of bounded length.

const MOST_CHARS: usize = 2000;

/// The process's id follows the time, since all processes share the files.
pub(crate) fn of(event: &str) -> String {
    // Text from an agent or a server must not pass for a line of ours.
    let mut words = event.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty());
    let start = format!("{} [{}]", words.next().unwrap_or_default(), std::process::id());
    let line = words.fold(start, |line, word| line + " " + &without_credentials(word));
    line.chars().take(MOST_CHARS).chain(['\n']).collect()
}

/// No event should hold a URL, but the cause of an error may. All but its host may be a credential.
fn without_credentials(word: &str) -> String {
    let Some((scheme, rest)) = word.split_once("://") else { return word.into() };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    format!("{scheme}://{}", authority.rsplit('@').next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_keeps_only_its_host() {
        let line = of("noon  WARN (https://me:key@a.example:8443/key) http://b.example?key=key\r\nnext\n");
        let id = std::process::id();
        assert_eq!(line, format!("noon [{id}] WARN (https://a.example:8443 http://b.example next\n"));
    }

    #[test]
    fn a_long_event_is_cut() {
        assert_eq!(of(&"é ".repeat(MOST_CHARS)).chars().count(), MOST_CHARS + 1);
    }
}
