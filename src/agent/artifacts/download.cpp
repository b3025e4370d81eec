#include "agent/artifacts/download.h"

#include "model/text.h"
#include "net/http_client.h"

namespace berth::agent {
namespace {

constexpr int kMostArtifactRedirects = 10;

/// One GET, on a loop of its own. Only the body of a 200 is read.
class DownloadAttempt {
 public:
  DownloadAttempt(FetchControl& control, const DownloadSink& sink) : control_(control), sink_(sink) {}

  /// Returns the status and the headers.
  Result<net::Response> run(const WebUrl& url, net::Headers headers) {
    headers.emplace("host", url.host());
    headers.emplace("user-agent", "berth");
    headers.emplace("accept", "*/*");
    call_ = net::call(loop_, url.address, {.headers = std::move(headers), .literal_target = url.target},
                      {.patience = control_.limits().time,
                       .on_head = [this](const net::Response& head) { return proceed_if(take_head(head)); },
                       .on_data = [this](std::string_view piece) { return proceed_if(take_piece(piece)); },
                       .done = [&](const net::CallResult& answer) { on_done(answer, url); }});
    check_later();
    loop_.run();
    if (!result_) return propagate(result_);
    return head_;
  }

 private:
  Result<> take_head(const net::Response& head) {
    head_ = head;
    if (head.status == 200 && head.headers.contains("content-length"))
      total_ = {to_integer(head.headers.at("content-length")).value_or(0)};
    return control_.check_downloaded(total_);
  }

  Result<> take_piece(std::string_view piece) {
    received_.value += std::ssize(piece);
    if (Result<> allowed = control_.check_downloaded(received_); !allowed) return allowed;
    control_.advance("downloading", received_, total_);
    return sink_(piece);
  }

  void on_done(const net::CallResult& answer, const WebUrl& url) {
    if (answer) return end({});
    std::string cause = answer.error().message;
    const std::string server = url.address.url();
    if (const std::size_t at = cause.find(server); at != std::string::npos)
      cause.replace(at, server.size(), "its server");
    end(invalid("{}", cause));
  }

  bool proceed_if(const Result<>& result) {
    if (result && head_.status == 200) return true;
    end(result);
    return false;
  }

  void check_later() {
    timer_.set(FetchControl::kCheckEvery, [this] {
      const Result<> going = control_.check();
      going ? check_later() : end(going);
    });
  }

  void end(const Result<>& result) {
    result_ = result;
    timer_.cancel();
    call_.reset();
    loop_.stop();
  }

  FetchControl& control_;
  const DownloadSink& sink_;
  net::Loop loop_;
  net::Timer timer_{loop_};
  std::unique_ptr<net::Pending> call_;
  net::Response head_;
  Bytes total_;
  Bytes received_;
  Result<> result_;
};

bool is_redirect_status(int status) { return (status >= 301 && status <= 303) || status == 307 || status == 308; }

}  // namespace

Result<> download(WebUrl url, const net::Headers& given, FetchControl& control, const DownloadSink& sink) {
  Result<net::Headers> headers = url.headers_with(given);
  for (int redirects = 0; redirects <= kMostArtifactRedirects; ++redirects) {
    if (!headers) return propagate(headers);
    const Result<net::Response> head = DownloadAttempt(control, sink).run(url, *headers);
    if (!head) return propagate(head);
    if (head->status == 200) return {};
    if (!is_redirect_status(head->status) || !head->headers.contains("location"))
      return invalid("its server answered with the status {}", head->status);
    const Result<WebUrl> next = url.redirected(head->headers.at("location"));
    if (!next) return propagate(next);
    headers = next->headers_with(url.shares_headers_with(*next) ? *headers : net::Headers());
    url = *next;
  }
  return invalid("it redirects more than the limit of {} times", kMostArtifactRedirects);
}

}  // namespace berth::agent
