#include "server/api/route.h"

#include "formats/spec/read_specs.h"
#include "model/text.h"

namespace berth {

std::string Call::query(const std::string& name) const {
  const auto found = request.query.find(name);
  return found == request.query.end() ? "" : found->second;
}

std::string Call::deployment_name() const {
  return arguments[0] == kAnyProject ? arguments[1] : arguments[0] + '/' + arguments[1];
}

Result<const DeploymentEntry*> Call::deployment() const {
  return require_deployment(cluster, deployment_name(), bearer.project);
}

Result<const Pod*> Call::pod() const { return require_pod(cluster, arguments[0], bearer.project); }

Result<> Call::commit(Batch batch, std::string change) {
  AuditEntry entry = audit.value();
  entry.reason = std::move(change);
  committer.audit().add(std::move(entry));
  return committer.commit(std::move(batch)).map([&] { audit.reset(); });
}

bool Call::flag(const std::string& name) const {
  return request.query.contains(name) && parse_switch(query(name)).value_or(false);
}

bool Call::is_dry_run(Reader& in, const Value& body) const {
  bool in_body = false;
  in.read(body["dry_run"], in_body);
  return in_body || flag("dry_run");
}

Result<bool> parse_switch(std::string_view text) {
  return text.empty() || text == "0" || text == "1" ? text != "0" : parse_flag(text);
}

Source body_of(const net::Request& request) {
  const auto header = request.headers.find("content-type");
  const std::string type = header == request.headers.end() ? "" : lower(header->second);
  const auto says = [&](std::string_view word) { return type.find(word) != std::string::npos; };
  return {"request", request.body,
          says("json")   ? Format::JSON
          : says("yaml") ? Format::YAML
          : says("hcl")  ? Format::HCL
                         : Format::Detect};
}

Result<Submission> read_submission(const net::Request& request) {
  SpecReader reader(Purpose::Run);
  if (const Result<> read = reader.add(body_of(request)); !read) return propagate(read);
  if (!reader.secrets().empty())
    return invalid(
        "request: only `berth deploy` sets a Compose file's secrets, or a manifest's; make them external, or leave "
        "them out");
  return Submission{std::move(reader.specs()), reader.warnings()};
}

Result<> Call::read_body(Reader::Keys known, const std::function<void(Reader&, const Value&)>& read) const {
  const auto document = parse(trim(request.body).empty() ? Source{"request", "{}"} : body_of(request));
  if (!document) return propagate(document);
  if (document->roots().size() != 1 || !document->roots().front().is_map())
    return invalid("request: expected one JSON object");
  Reader in(*document);
  in.map(document->roots().front(), known);
  read(in, document->roots().front());
  return in.result();
}

net::Response Call::in_slices(JsonWriter body) {
  sliced.write = std::move(body);
  return {.headers = json_response({}).headers};
}

Result<Call::Page> Call::page_of(std::size_t count) const {
  constexpr int kAny = std::numeric_limits<int>::max();
  const auto limit = request.query.contains("limit") ? parse_whole(query("limit"), 1, kAny) : kAny;
  const auto offset = request.query.contains("offset") ? parse_whole(query("offset"), 0, kAny) : 0;
  if (!limit) return invalid("limit: {}", limit.error().message);
  if (!offset) return invalid("offset: {}", offset.error().message);

  Page page{std::min<std::size_t>(count, *offset), std::min(count, static_cast<std::size_t>(*offset) + *limit)};
  if (page.end < count) {
    net::Request next{.path = request.path, .query = request.query};
    next.query["offset"] = std::to_string(page.end);
    page.headers["link"] = fmt::format("<{}>; rel=\"next\"", net::target_of(next));
  }
  return page;
}

}  // namespace berth
