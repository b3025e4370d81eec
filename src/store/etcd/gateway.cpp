#include "store/etcd/gateway.h"

#include "formats/base64.h"
#include "formats/json.h"
#include "model/text.h"

namespace berth::etcd {
namespace {

/// gRPC status codes.
constexpr int kResourceExhausted = 8;
constexpr int kUnavailable = 14;

constexpr Duration kVersionTimeout = 500ms;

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

/// The text of a gRPC status, which is under `message`. Up to etcd 3.5 it is under `error` too.
std::string message_in(const Json& status) {
  for (const char* member : {"message", "error"}) {
    if (status.contains(member) && status[member].is_string()) return printable(status[member].get<std::string>());
  }
  return "";
}

/// For an answer that does not come from the gateway. etcd serves `/version` whether or not the gateway is on.
std::string explain_plain_answer(const net::Response& response, net::Caller& caller, Duration timeout) {
  const std::string url = caller.address().url();
  std::string answer =
      fmt::format("{} answers {}, {}", url, response.status, printable(trim(response.body).substr(0, 200)));
  const auto version = caller.fetch({.method = "GET", .path = {"version"}}, timeout);
  if (!version || !parse_or_discard(version->body).contains("etcdserver"))
    return answer + "; is that etcd's port for clients?";
  if (response.status != 404) return answer;
  return url +
         " is etcd, but has no JSON gateway; start it with --enable-grpc-gateway (in its configuration file, "
         "enable-grpc-gateway: true), and name its port for clients, not that for peers";
}

RequestError error_in(const net::Response& response, net::Caller& caller, Duration timeout) {
  Json status = parse_or_discard(response.body);
  const auto cause =
      response.status < 500 && response.status != 408 ? RequestError::Cause::Refused : RequestError::Cause::Unanswered;
  std::string message = message_in(status);
  if (message.empty() || !status["code"].is_number())
    return {cause, explain_plain_answer(response, caller, std::min(timeout, kVersionTimeout))};
  // etcd's own errors start with its name. The others come from the connection that the gateway makes to etcd.
  if (status["code"] == kUnavailable && caller.address().tls && !message.starts_with("etcdserver:")) {
    message = fmt::format(
        "the JSON gateway of {} cannot reach etcd itself ({}); it connects with etcd's --cert-file, which must allow "
        "clientAuth as well as serverAuth, and be signed by etcd's --trusted-ca-file",
        caller.address().url(), message);
  }
  return {cause, std::move(message), status["code"] == kResourceExhausted};
}

/// Decodes the body of a success. A JSON member that is missing or of the wrong type makes it an error.
template <class Read>
auto read_answer(const Outcome<std::string>& body, Read read) -> Outcome<decltype(read(std::declval<Json&>()))> {
  if (!body) return tl::unexpected(body.error());
  try {
    Json answer = Json::parse(*body);
    // A stream that has begun with a 200 tells of a failure in its body.
    if (answer.contains("error") && !message_in(answer["error"]).empty())
      return tl::unexpected(RequestError{RequestError::Cause::Unanswered, message_in(answer["error"])});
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
  net::Caller& caller = callers_[std::exchange(current_, (current_ + 1) % callers_.size())];
  if (response) return tl::unexpected(error_in(*response, caller, timeout));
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
