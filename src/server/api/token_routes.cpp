#include "formats/keys/parse_names.h"
#include "model/text.h"
#include "server/api/route.h"
#include "server/api/views.h"
#include "server/auth/crypto.h"

namespace berth {
namespace {

constexpr std::size_t kMostTokens = 1000;

Json token_view(const Token& token) {
  return {{"id", token.id},
          {"name", token.name},
          {"role", name_of(token.access)},
          {"created", token.hash.empty() ? Json() : Json(timestamp(token.created))},
          {"project", token.project.empty() ? Json() : Json(token.project)},
          {"expires", token.expires ? Json(timestamp(*token.expires)) : Json()}};
}

/// The admin or join token that every cluster has, and that is kept in the data directory.
Token built_in_token(Access access) {
  const std::string id(name_of(access));
  return {id, id + ".token", access};
}

Reply store_credentials(Call& call, Credentials credentials, std::string change, const Json& answer) {
  Batch batch;
  batch.add(credentials);
  call.cluster.note(EventType::TokenChanged, "", change);
  if (const auto stored = call.commit(std::move(batch), std::move(change)); !stored) return propagate(stored);
  // The change stands and its token must be shown, even where the files cannot be written until the next start.
  std::ignore = call.keyring.adopt(std::move(credentials));
  return json_response(answer);
}

Reply replace(Call& call, Access access) {
  Credentials credentials = call.keyring.credentials();
  const std::string token = (access == Access::Join ? credentials.join : credentials.admin) = new_token(access);
  Json answer = token_view(built_in_token(access));
  answer["token"] = call.keyring.full_token(token);
  return store_credentials(call, std::move(credentials), fmt::format("{}.token was replaced", name_of(access)), answer);
}

Result<Access> parse_role(std::string_view text) {
  constexpr std::array kRoles{Access::Admin, Access::Deploy, Access::Read, Access::Join};
  if (Reader::choice(text, names("read_only"))) return Access::Read;
  return Reader::choice(text, names("admin", "deploy", "read", "join")).map([&](std::size_t i) {
    return kRoles.at(i);
  });
}

Result<> check_scope(const Token& token) {
  if (token.access == Access::Deploy && token.project.empty())
    return invalid("a deploy token is for one project; name it, as with --project shop");
  if (!token.project.empty() && token.access != Access::Deploy && token.access != Access::Read)
    return invalid("only a deploy or a read token can be held to a project; give its role, as with --role deploy");
  if (token.expires && token.access == Access::Join)
    return invalid("the join token cannot expire; replace it once the nodes have joined");
  if (token.expires && *token.expires <= token.created) return invalid("expires: must be longer than 0s");
  return {};
}

/// As an event calls it.
std::string described(const Token& token) {
  return fmt::format("the {} token {}{}{}", name_of(token.access), token.id,
                     token.name.empty() ? "" : " (" + token.name + ')',
                     token.project.empty() ? "" : " for " + token.project);
}

Reply get_tokens(Call& call) {
  std::vector<Token> tokens{built_in_token(Access::Admin), built_in_token(Access::Join)};
  std::ranges::copy(call.keyring.credentials().tokens, std::back_inserter(tokens));
  return call.list(std::move(tokens), token_view);
}

Reply post_token(Call& call) {
  Token made{.id = random_hex(4), .created = call.cluster.now()};
  const auto read = call.read_body({"role", "name", "project", "expires"}, [&](Reader& in, const Value& body) {
    in.parse(in.required(body, "role"), made.access, parse_role);
    in.read_name(body["name"], made.name);
    in.parse(body["project"], made.project, parse_dns_name);
    if (Duration life{}; in.read(body["expires"], life)) made.expires = made.created + life;
  });
  if (const auto sound = read.and_then([&] { return check_scope(made); }); !sound) return propagate(sound);
  if (made.access == Access::Join) return replace(call, Access::Join);

  Credentials credentials = call.keyring.credentials();
  if (credentials.tokens.size() >= kMostTokens)
    return fail(ErrorCode::Conflict, "the cluster is at its limit of 1,000 tokens; revoke one first");
  const bool reserved = std::ranges::count(names("admin", "admin.token", "join", "join.token"), made.name) > 0;
  if (reserved || (!made.name.empty() && std::ranges::count(credentials.tokens, made.name, &Token::name) > 0))
    return fail(ErrorCode::Conflict, "a token is called {} already", quote(made.name));
  const std::string token = new_token(made.access);
  made.hash = sha256(token);
  credentials.tokens.push_back(made);
  if (call.audit) call.audit->project = made.project;
  Json answer = token_view(made);
  answer["token"] = call.keyring.full_token(token);
  return store_credentials(call, std::move(credentials), described(made) + " was created", answer);
}

Reply delete_token(Call& call) {
  const std::string& wanted = call.arguments[0];
  Credentials credentials = call.keyring.credentials();
  auto found = std::ranges::find(credentials.tokens, wanted, &Token::id);
  if (found == credentials.tokens.end() && !wanted.empty())
    found = std::ranges::find(credentials.tokens, wanted, &Token::name);
  for (const Access access : {Access::Admin, Access::Join}) {
    const Token built_in = built_in_token(access);
    if (wanted == built_in.id || (found == credentials.tokens.end() && wanted == built_in.name))
      return replace(call, access);
  }
  // The text is not repeated, as it may be a token that was pasted in place of its id.
  if (found == credentials.tokens.end())
    return fail(ErrorCode::NotFound, "no token has that id or name; `berth token list` shows them");
  Json answer = token_view(*found);
  answer["revoked"] = true;
  std::string change = described(*found) + " was revoked";
  if (call.audit) call.audit->project = found->project;
  credentials.tokens.erase(found);
  return store_credentials(call, std::move(credentials), std::move(change), answer);
}

}  // namespace

void add_token_routes(std::vector<Route>& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "tokens", {"limit", "offset"}, get_tokens, Route::Confidential},
                                  {"POST", "tokens", {}, post_token, Route::Commits},
                                  {"DELETE", "tokens/*", {}, delete_token, Route::Commits},
                              });
}

}  // namespace berth
