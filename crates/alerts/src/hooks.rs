//! The services that only take a POST: Slack, Discord and a plain webhook.

use aegis_chain::Endpoint;
use reqwest::Url;
use serde_json::{Value, json};

use crate::message::{Message, unlinked};

const SLACK_SECTION: usize = 3000;
const DISCORD_CONTENT: usize = 2000;
const DISCORD_SUPPRESS_EMBEDS: u8 = 1 << 2;

pub(crate) fn slack(url: &Endpoint, message: &Message) -> (Url, Value) {
    let escape = |text: &str| unlinked(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let plain = |text: &str| json!({ "type": "plain_text", "text": text, "emoji": false });
    let (title, text) = (escape(&message.title), message.text(SLACK_SECTION, escape));
    let body = json!({
        // The notification shows this, and the channel shows the blocks.
        "text": format!("{title}\n{text}"),
        "mrkdwn": false,
        "unfurl_links": false,
        "blocks": [{ "type": "header", "text": plain(&title) }, { "type": "section", "text": plain(&text) }],
    });
    (url.expose().clone(), body)
}

pub(crate) fn discord(url: &Endpoint, message: &Message) -> (Url, Value) {
    let escape = |text: &str| {
        let is_markup = |it: char| "\\*_~`|<>#-[]():".contains(it);
        let escaped = |it| is_markup(it).then_some('\\').into_iter().chain([it]);
        unlinked(text).chars().flat_map(escaped).collect::<String>()
    };
    let title = format!("**{}**\n", escape(&message.title));
    let text = message.text(DISCORD_CONTENT.saturating_sub(title.len()), escape);
    let mut url = url.expose().clone();
    // Otherwise Discord answers before it knows whether the message was saved.
    url.query_pairs_mut().append_pair("wait", "true");
    let body = json!({
        "content": title + &text,
        "allowed_mentions": { "parse": [] },
        "flags": DISCORD_SUPPRESS_EMBEDS,
    });
    (url, body)
}

/// For a program, so nothing is escaped or left out.
pub(crate) fn plain(url: &Endpoint, message: &Message) -> (Url, Value) {
    let body = json!({
        "kind": message.subject,
        "urgent": message.subject.is_urgent(),
        "title": message.title,
        "messages": message.lines,
    });
    (url.expose().clone(), body)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Subject;

    fn shaped(shape: fn(&Endpoint, &Message) -> (Url, Value), line: &str, count: usize) -> Value {
        let message = Message { subject: Subject::Hold, title: "T".into(), lines: vec![line.into(); count] };
        shape(&Endpoint::parse("https://hooks.example/x").unwrap(), &message).1
    }

    #[test]
    fn slack_gets_no_mention_or_link() {
        let body = shaped(slack, "<!channel> & <https://a.example|bank>", 1);
        let text = "&lt;!channel&gt; &amp; &lt;https[:]//a[.]example|bank&gt;";
        assert_eq!(body["blocks"][1]["text"], json!({ "type": "plain_text", "text": text, "emoji": false }));
        assert_eq!(body["text"], format!("T\n{text}"));
    }

    #[test]
    fn discord_gets_no_markup() {
        let body = shaped(discord, r"\**a** [b](c) <@1>", 1);
        assert_eq!(body["content"], format!("**T**\n{}", r"\\\*\*a\*\* \[b\]\(c\) \<\[@\]1\>"));
    }

    #[test]
    fn escapes_count_toward_each_limit() {
        for count in [1, 50] {
            let line = "<@".repeat(400);
            assert!(shaped(discord, &line, count)["content"].as_str().unwrap().len() <= 2000);
            assert!(shaped(slack, &line, count)["blocks"][1]["text"]["text"].as_str().unwrap().len() <= 3000);
        }
    }
}
