//! The commands as MCP tools, over standard input and output. It keeps nothing between calls.

use std::sync::Arc;
use std::time::Duration;

use aegis_codes::Code;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::limits::{History, Limits, Recent};
use crate::outcome::{Outcome, Status};
use crate::pay::Pay;
use crate::run::{Reply, Request, Settings};
use crate::trade::{Lend, Swap};
use crate::x402::Fetch;

const INSTRUCTIONS: &str = "You spend from your owner's smart account, within limits that the chain enforces. Give \
    each payment a memo and an idempotency key. A denial is final: tell the owner, and don't work around it.";
const MEMOS_EVERY: Duration = Duration::from_secs(30);

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HoldId {
    /// From the result that was held
    id: String,
}

#[derive(Debug)]
struct Server(Arc<Settings>);

pub(crate) async fn serve(settings: Settings) -> Result<()> {
    let settings = Arc::new(settings);
    let ended = |_| Error::new(Code::Disconnected, "The MCP client has gone, or doesn't speak MCP.");
    let server = Server(settings.clone()).serve(rmcp::transport::stdio()).await.map_err(ended)?;
    // Memos that waited for the owner's app reach it even if the agent makes no further call.
    let memos = async {
        loop {
            tokio::time::sleep(MEMOS_EVERY).await;
            if let Ok(agent) = settings.open().await {
                let _ = agent.pass_on_memos().await;
            }
        }
    };
    tokio::select! {
        _ = server.waiting() => Ok(()),
        () = memos => Ok(()),
    }
}

fn tools() -> Vec<Tool> {
    fn tool<In: JsonSchema + 'static, Out: JsonSchema + 'static>(
        name: &'static str,
        hints: ToolAnnotations,
        description: &'static str,
    ) -> Tool {
        let tool = Tool::new(name, description, JsonObject::new()).with_input_schema::<In>();
        tool.with_output_schema::<Out>().with_annotations(hints)
    }
    let reads = || ToolAnnotations::new().read_only(true).open_world(false);
    // Only a call that has a key is idempotent.
    let spends =
        || ToolAnnotations::new().read_only(false).destructive(true).idempotent(false).open_world(true);
    let once = || ToolAnnotations::new().read_only(false).idempotent(true).open_world(false);
    vec![
        tool::<Nothing, Limits>("limits", reads(), "What you may spend, what is left, and whom you may pay."),
        tool::<Pay, Outcome>(
            "check",
            reads(),
            "Says whether a payment would pass, and sends nothing. `pay` checks too.",
        ),
        tool::<Pay, Outcome>(
            "pay",
            spends(),
            "Pays, waits for the receipt, and returns what is left or exactly why not.",
        ),
        tool::<Fetch, Outcome>(
            "fetch",
            spends(),
            "Requests a URL, and pays its price if it answers 402 (x402).",
        ),
        tool::<Swap, Outcome>(
            "swap",
            spends(),
            "Swaps one asset for another, in the best pool of your venues.",
        ),
        tool::<Lend, Outcome>("lend", spends(), "Lends an asset for interest, or takes it back."),
        tool::<Recent, History>("history", reads(), "Your latest actions, with their keys and memos."),
        tool::<HoldId, Outcome>(
            "hold",
            once().destructive(false),
            "Says whether the owner has approved a held action.",
        ),
        tool::<Nothing, Outcome>(
            "freeze",
            once().destructive(true),
            "Stops your own spending. Only the owner can undo it.",
        ),
    ]
}

/// `None` for a tool that there isn't.
fn request(tool: &str, arguments: Value) -> Option<Result<Request>> {
    fn read<T: DeserializeOwned>(arguments: Value) -> Result<T> {
        T::deserialize(arguments).map_err(|error| {
            let why = aegis_policy::without_secret(&error.to_string());
            Error::new(Code::InvalidInput, format!("The arguments don't fit the tool: {why:.300}."))
        })
    }
    Some(match tool {
        "limits" => read(arguments).map(|Nothing {}| Request::Limits),
        "check" => read(arguments).map(Request::Check),
        "pay" => read(arguments).map(Request::Pay),
        "fetch" => read(arguments).map(Request::Fetch),
        "swap" => read(arguments).map(Request::Swap),
        "lend" => read(arguments).map(Request::Lend),
        "history" => read(arguments).map(Request::History),
        "hold" => read(arguments).map(|HoldId { id }| Request::Hold(id)),
        // No slip in the arguments keeps an agent from stopping.
        "freeze" => Ok(Request::Freeze),
        _ => return None,
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let request = request(&call.name, Value::Object(call.arguments.unwrap_or_default()));
        let reply = match request.ok_or_else(|| ErrorData::invalid_params("There is no such tool.", None))? {
            Ok(request) => Box::pin(self.0.run(request)).await,
            Err(error) => Reply::failure(error),
        };
        let result = match (reply.status(), &*call.name) {
            (Status::Done, _) => CallToolResult::structured(json!(reply)),
            // A client checks structured content against the tool's schema, which for these two has no failure in it.
            (_, "limits" | "history") => {
                CallToolResult::error(vec![ContentBlock::text(json!(reply).to_string())])
            }
            _ => CallToolResult::structured_error(json!(reply)),
        };
        Ok(result.into())
    }
}
