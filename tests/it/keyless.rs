//! Signing in to the model's provider with GitHub's OIDC token.

use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use wiremock::{Request, ResponseTemplate};

use crate::harness::job::Action;
use crate::harness::sample::{CONFIG, STOCK};
use crate::harness::server::{Server, header, lock};
use crate::harness::*;

const REQUEST_TOKEN: &str = "runner-request-0123456789";

/// GitHub's OIDC service and a provider's exchange, beside a world.
struct Federated {
    world: World,
    server: Server,
    office: Arc<Mutex<Office>>,
}

#[derive(Default)]
struct Office {
    seconds: u64,
    distrusts: bool,
    audiences: Vec<String>,
    /// The OIDC tokens that have not been exchanged yet.
    unused: Vec<String>,
    /// The `anthropic-beta` header and the body of each exchange.
    grants: Vec<(String, Value)>,
    tokens: Arc<Mutex<Vec<String>>>,
}

impl Office {
    fn answer(&mut self, request: &Request) -> ResponseTemplate {
        let json = |status, body: Value| ResponseTemplate::new(status).set_body_json(body);
        if request.url.path() == "/identity" {
            if header(&request.headers, "authorization") != format!("Bearer {REQUEST_TOKEN}") {
                return json(403, json!({"message": "Not allowed."}));
            }
            self.audiences.push(request.url.query().unwrap().into());
            let claims =
                BASE64_URL_SAFE_NO_PAD.encode(json!({"sub": "repo:a/b:pull_request", "aud": "depot"}).to_string());
            let claims = if self.distrusts { format!(".{claims}.signed") } else { String::new() };
            self.unused.push(format!("oidc-secret-{}{claims}", self.audiences.len()));
            return json(200, json!({"value": self.unused.last()}));
        }
        let grant: Value = request.body_json().unwrap();
        let identity = grant["assertion"].as_str().or(grant["subject_token"].as_str()).unwrap().to_owned();
        self.grants.push((header(&request.headers, "anthropic-beta").into(), grant));
        if self.distrusts || self.unused.pop_if(|unused| *unused == identity).is_none() {
            return json(401, json!({"error": format!("no rule matches {identity}")}));
        }
        let token = format!("access-secret-{}", self.grants.len());
        lock(&self.tokens).push(token.clone());
        json(200, json!({"access_token": token, "expires_in": self.seconds}))
    }
}

impl Federated {
    fn lasting(seconds: u64) -> Self {
        let world = World::new();
        let tokens = world.model.state().tokens.clone();
        let office = Arc::new(Mutex::new(Office { seconds, tokens, ..Office::default() }));
        let (on_host, apart) = (office.clone(), office.clone());
        world.model.state().exchange = Some(Box::new(move |request| lock(&on_host).answer(request)));
        Self { world, server: Server::start(move |request| lock(&apart).answer(request)), office }
    }

    fn action(&self) -> Action<'_> {
        let action = self.world.action().checkout(Checkout::Absent).input("api-key", "");
        action
            .env("ACTIONS_ID_TOKEN_REQUEST_URL", &format!("{}/identity?api-version=2", self.server.url()))
            .env("ACTIONS_ID_TOKEN_REQUEST_TOKEN", REQUEST_TOKEN)
    }

    fn anthropic(&self) -> Action<'_> {
        self.action().input("provider", "").input("federation-rule-id", "fdrl_1").input("organization-id", "org_1")
    }

    #[track_caller]
    fn assert_nothing_leaked(&self, run: &Run) {
        for text in [run.log(), run.summary.clone(), self.world.published()] {
            assert!(!text.contains("-secret-") && !text.contains(REQUEST_TOKEN), "{text}");
        }
    }
}

#[test]
fn one_exchange_with_anthropic_serves_all_tasks_and_models() {
    let federated = Federated::lasting(600);
    let action = federated.anthropic().input("helper-model", "claude-haiku-5-5").input("summary", "model");
    federated.world.model.finds(&[&rounding()]);
    action.env("ANTHROPIC_WORKSPACE_ID", "wrkspc_1").env("ANTHROPIC_API_KEY", "sk-of-another-step").run().complete();
    let office = lock(&federated.office);
    assert_eq!(office.audiences, ["api-version=2&audience=https%3A%2F%2Fapi.anthropic.com"]);
    let grant = json!({
        "grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": "oidc-secret-1",
        "federation_rule_id": "fdrl_1", "organization_id": "org_1", "workspace_id": "wrkspc_1",
    });
    assert_eq!(office.grants, [("oauth-2025-04-20,oidc-federation-2026-04-01".into(), grant)]);
    assert!(!federated.world.model.asked("summary.").is_empty());
    for prompt in federated.world.model.asked("") {
        let headers = ["authorization", "anthropic-beta", "x-api-key"].map(|name| prompt.header(name));
        assert_eq!(headers, ["Bearer access-secret-1", "oauth-2025-04-20", ""]);
    }
}

#[test]
fn openais_token_is_renewed_before_it_expires_with_a_new_oidc_token_each_time() {
    let federated = Federated::lasting(0);
    federated.world.model.on("review.", [Reply::read_files(&[STOCK]), Reply::findings(&[])]);
    let action = federated.action().openai().input("depth", "quick").input("oidc-audience", "depot");
    let action = action.input("identity-provider-id", "idp_1").input("service-account-id", "svc_1");
    action.input("token-url", &format!("{}/token", federated.server.url())).run().complete();
    let asked = federated.world.model.asked("");
    let bearers: Vec<_> = asked.iter().map(|prompt| prompt.header("authorization")).collect();
    assert_eq!(bearers, ["Bearer access-secret-1", "Bearer access-secret-2"]);
    let office = lock(&federated.office);
    let grant = json!({
        "grant_type": "urn:ietf:params:oauth:grant-type:token-exchange", "subject_token": "oidc-secret-2",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "identity_provider_id": "idp_1", "service_account_id": "svc_1",
    });
    assert_eq!((&office.grants[1].1, office.audiences[1].as_str()), (&grant, "api-version=2&audience=depot"));
}

#[test]
fn a_revoked_token_is_replaced_once_and_never_shown() {
    let federated = Federated::lasting(600);
    let (model, tokens) = (&federated.world.model, lock(&federated.office).tokens.clone());
    model.answer("review.errors.", move |_| {
        lock(&tokens).clear();
        Reply::findings(&[])
    });
    federated.anthropic().run().complete();
    assert_eq!(lock(&federated.office).grants.len(), 2);

    model.on("", [Reply::failure(Failure::BadKey)]);
    let run = federated.anthropic().input("full", "true").run().exits(64);
    assert!(run.log().contains("invalid key Bearer ***") && !run.log().contains("check api-key"), "{run}");
    federated.assert_nothing_leaked(&run);
}

#[test]
fn each_mistake_is_named_with_its_remedy() {
    let federated = Federated::lasting(600);
    lock(&federated.office).distrusts = true;
    for (action, remedy) in [
        (federated.anthropic(), "that the provider trusts this repository"),
        (federated.anthropic().env("ACTIONS_ID_TOKEN_REQUEST_URL", ""), "id-token: write"),
        (federated.anthropic().env("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "stale-0123456789"), "id-token: write"),
        (federated.anthropic(), r#"the subject "repo:a/b:pull_request" and the audience "depot""#),
        (federated.anthropic().input("federation-rule-id", ""), "needs federation-rule-id"),
        (federated.anthropic().openai(), "needs identity-provider-id"),
        (federated.anthropic().input("organization-id", ""), "needs organization-id"),
        (federated.anthropic().input("token-url", "auth.test"), "token-url is not a web address"),
    ] {
        let run = action.run().exits(64);
        assert!(run.log().contains(remedy), "{remedy}\n{run}");
        federated.assert_nothing_leaked(&run);
    }
    assert!(federated.world.model.asked("").is_empty());
}

#[test]
fn a_fork_which_gets_no_oidc_token_gets_the_built_in_checks() {
    let federated = Federated::lasting(600);
    federated.world.github.state().pull.move_to_fork();
    federated.anthropic().token(READ_ONLY).env("ACTIONS_ID_TOKEN_REQUEST_URL", "").run().expect(0, "limited");
}

#[test]
fn the_repositorys_file_cannot_say_whom_to_sign_in_as() {
    for key in ["federation-rule-id", "identity-provider-id", "service-account-id", "oidc-audience", "token-url"] {
        let world = World::with(&[file(CONFIG, format!("{key} = 'theirs'\n"))], &[]);
        let run = world.action().checkout(Checkout::Absent).run().exits(64);
        assert!(run.log().contains("never come from the repository"), "{run}");
    }
}

#[test]
fn doctor_finds_a_workflow_that_cannot_get_an_oidc_token() {
    let world = World::new();
    let clone = world.clone_branch();
    let example = include_str!("../../examples/workflows/keyless.yml");
    for (workflow, code) in [(example.to_owned(), 0), (example.replace("id-token: write", "id-token: none"), 1)] {
        clone.write(".github/workflows/review.yml", workflow);
        let run = world.cli(&["doctor"]).within(&clone.path).run().exits(code);
        assert_eq!(run.stdout.contains("id-token"), code == 1, "{run}");
    }
}
