#include "store/etcd/gateway.h"

#include "formats/base64.h"
#include "formats/json.h"
#include "model/text.h"

namespace berth::etcd {
namespace {

/// A gRPC status code.
constexpr int kResourceExhausted = 8;

/// The gateway writes 64-bit numbers as strings, and leaves out whatever is zero or empty.
std::int64_t number_in(Json& object, const char* member) {
  return object[member].is_string() ? to_integer(object[member].get_ref<const std::string&>()).value_or(0) : 0;
}

std::string bytes_in(Json& object, const char* member) {
  return object[member].is_string() ? from_base64(object[member].get_ref<const std::string&>()) : "";
}

Json range_of(const std::string& prefix, const Range& range) {
  Json out{{"key", to_base64(prefix + range.key)}};
  if (!range.end.empty()) out["range_end"] = to_base64(prefix + range.end);
  if (range.limit > 0) out["limit"] = range.limit;
  return out;
}

Json request_of(const std::string& prefix, const Transaction& transaction) {
  Json out{{"compare", Json::array()}, {"success", Json::array()}, {"failure", Json::array()}};
  for (const auto& [key, revision] : transaction.if_created)
    out["compare"].push_back(
        {{"key", to_base64(prefix + key)}, {"target", "CREATE"}, {"create_revision", std::to_string(revision)}});
  for (const auto& [key, value] : transaction.if_equal)
    out["compare"].push_back({{"key", to_base64(prefix + key)}, {"target", "VALUE"}, {"value", to_base64(value)}});
  for (const Entry& put : transaction.puts) {
    out["success"].emplace_back()["request_put"] = {
        {"key", to_base64(prefix + put.key)}, {"value", to_base64(put.value)}, {"lease", std::to_string(put.lease)}};
  }
  for (const Range& range : transaction.erasures)
    out["success"].emplace_back()["request_delete_range"] = range_of(prefix, range);
  for (const Range& range : transaction.reads) {
    for (const char* branch : {"success", "failure"})
      out[branch].emplace_back()["request_range"] = range_of(prefix, range);
  }
  return out;
}

RequestError error_in(const net::Response& response, const net::Address& member) {
  Json body = parse_or_discard(response.body);
  const bool explained = body.is_object() && body["error"].is_string();
  return {
      response.status < 500 && response.status != 408 ? RequestError::Cause::Refused : RequestError::Cause::Unanswered,
      printable(explained ? body["error"].get<std::string>()
                          : fmt::format("{} answers {}, {}; is that etcd's port for clients?", member.url(),
                                        response.status, trim(response.body).substr(0, 200))),
      explained && body["code"] == kResourceExhausted};
}

/// Decodes the body of a success. A JSON member that is missing or of the wrong type makes it an error.
template <class Read>
auto read_answer(const Outcome<std::string>& body, Read read) -> Outcome<decltype(read(std::declval<Json&>()))> {
  if (!body) return tl::unexpected(body.error());
  try {
    Json answer = Json::parse(*body);
    return read(answer);
  } catch (const Json::exception&) {
    return tl::unexpected(RequestError{RequestError::Cause::Unanswered, "unexpected answer " + quote(*body)});
  }
}

}  // namespace

Gateway::Gateway(const Settings& settings) : prefix_(settings.prefix) {
  for (const net::Address& member : settings.members) callers_.emplace_back(member);
}

Outcome<std::string> Gateway::post(const char* path, std::string body, Duration timeout) {
  auto response =
      callers_[current_].fetch({.method = "POST", .path = split(path, '/'), .body = std::move(body)}, timeout);
  if (response && response->status == 200) return std::move(response->body);
  const net::Address& member = callers_[std::exchange(current_, (current_ + 1) % callers_.size())].address();
  if (response) return tl::unexpected(error_in(*response, member));
  return tl::unexpected(
      RequestError{response.error().never_sent ? RequestError::Cause::Unsent : RequestError::Cause::Unanswered,
                   response.error().message});
}

Outcome<TransactionResult> Gateway::transact(const Transaction& transaction, Duration timeout) {
  return read_answer(post("v3/kv/txn", dump(request_of(prefix_, transaction)), timeout), [&](Json& answer) {
    TransactionResult result{answer["succeeded"] == true, number_in(answer.at("header"), "revision")};
    Json& responses = answer["responses"];
    for (std::size_t i = transaction.reads.size(); i > 0; --i) {
      std::vector<Entry>& found = result.found.emplace_back();
      for (Json& entry : responses.at(responses.size() - i).at("response_range")["kvs"]) {
        found.push_back({bytes_in(entry, "key").erase(0, prefix_.size()), bytes_in(entry, "value"),
                         number_in(entry, "create_revision"), number_in(entry, "lease")});
      }
    }
    return result;
  });
}

Outcome<std::pair<LeaseId, Duration>> Gateway::grant(Duration life, Duration timeout) {
  return read_answer(post("v3/lease/grant", dump({{"TTL", life / 1s}}), timeout), [](Json& answer) {
    std::ignore = answer.at("ID");
    return std::pair<LeaseId, Duration>(number_in(answer, "ID"), 1s * number_in(answer, "TTL"));
  });
}

Outcome<bool> Gateway::renew(LeaseId lease, Duration timeout) {
  const auto body = post("v3/lease/keepalive", dump({{"ID", std::to_string(lease)}}), timeout);
  // It is a stream of answers, one to a line, and a failure comes as a line too.
  auto alive = read_answer(body.map([](const std::string& lines) { return lines.substr(0, lines.find('\n')); }),
                           [](Json& answer) { return number_in(answer.at("result"), "TTL") > 0; });
  if (body && !alive) current_ = (current_ + 1) % callers_.size();
  return alive;
}

Outcome<void> Gateway::revoke(LeaseId lease, Duration timeout) {
  return post("v3/kv/lease/revoke", dump({{"ID", std::to_string(lease)}}), timeout).map([](const auto& /*body*/) {});
}

Outcome<void> Gateway::compact(Revision revision, Duration timeout) {
  return post("v3/kv/compaction", dump({{"revision", std::to_string(revision)}}), timeout)
      .map([](const auto& /*body*/) {});
}

}  // namespace berth::etcd
