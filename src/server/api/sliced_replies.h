#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>

#include "net/http_server.h"
#include "server/api/json_writer.h"
#include "server/auth/keyring.h"
#include "server/state/committer.h"

namespace berth {

/// The body of a reply that may be long. The cluster can change between its slices, so it must keep the keys of records
/// and never pointers to them.
struct SlicedBody {
  JsonWriter write;
  /// Optional. Called at the end of each slice, to drop what is valid only while the cluster stays as it is.
  std::function<void()> pause;
};

/// Makes replies a slice at a time, one slice in each turn of the loop. A short reply is sent whole. A long one is
/// streamed, and its next slice is made only when the reader has taken the last.
class SlicedReplies {
 public:
  SlicedReplies(net::Loop& loop, Committer& committer, Keyring& keyring)
      : committer_(committer), keyring_(keyring), turn_(loop) {}
  /// Fails the replies that are unfinished.
  ~SlicedReplies();
  SlicedReplies(const SlicedReplies&) = delete;
  SlicedReplies& operator=(const SlicedReplies&) = delete;

  void send(std::shared_ptr<net::Exchange> exchange, Bearer bearer, net::Response head, SlicedBody body);

 private:
  struct Sending {
    /// Null once the reply has become a stream.
    std::shared_ptr<net::Exchange> exchange;
    Bearer bearer;
    /// Its body is the text that has been made and not yet sent.
    net::Response response;
    SlicedBody body;
    std::shared_ptr<net::Stream> stream;
  };
  using Handle = std::list<Sending>::iterator;

  void make_slice(Handle reply);
  void queue(Handle reply);
  void take_turn();
  /// A stream is left unfinished, so that its reader cannot take a part for the whole.
  void give_up(Handle reply, const std::string& why);

  Committer& committer_;
  Keyring& keyring_;
  std::list<Sending> replies_;
  /// Those whose next slice can be made.
  std::deque<Handle> ready_;
  net::Timer turn_;
};

}  // namespace berth
