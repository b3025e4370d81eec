#include "agent/names/nftables.h"

#include <dlfcn.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netlink.h>
#include <malloc.h>
#include <nftables/libnftables.h>
#include <sys/socket.h>

#include <array>
#include <memory>

#include "agent/kernel/netlink.h"
#include "model/text.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

constexpr const char* kLibraryFile = "libnftables.so.1";
/// A script this long makes the library take more memory than all the rest of an agent.
constexpr std::size_t kLongScript = 64 << 10;

void* library() {
  static void* const handle = dlopen(kLibraryFile, RTLD_NOW | RTLD_LOCAL);
  return handle;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define BERTH_NFT(function) reinterpret_cast<decltype(&function)>(dlsym(library(), #function))

/// Returns what the script prints. A new context has no cache that another program's change could have outdated.
Result<std::string> run_nft(const std::string& script) {
  const std::unique_ptr<nft_ctx, void (*)(nft_ctx*)> context(BERTH_NFT(nft_ctx_new)(NFT_CTX_DEFAULT),
                                                             BERTH_NFT(nft_ctx_free));
  BERTH_NFT(nft_ctx_buffer_output)(context.get());
  BERTH_NFT(nft_ctx_buffer_error)(context.get());
  if (BERTH_NFT(nft_run_cmd_from_buffer)(context.get(), script.c_str()) == 0)
    return BERTH_NFT(nft_ctx_get_output_buffer)(context.get());
  const std::string_view errors = BERTH_NFT(nft_ctx_get_error_buffer)(context.get());
  return fail(ErrorCode::Unavailable, "nftables: {}", printable(errors.substr(0, errors.find('\n'))));
}

Descriptor subscribe_to_changes() {
  Descriptor notices(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_NETFILTER));
  const sockaddr_nl groups{.nl_family = AF_NETLINK, .nl_groups = 1U << (NFNLGRP_NFTABLES - 1)};
  if (!notices || bind(notices.get(), reinterpret_cast<const sockaddr*>(&groups), sizeof groups) != 0)
    return Descriptor();
  return notices;
}

}  // namespace

Result<> NftTable::check_usable() {
  // This comes first, since the library ends the process if it can get no such socket.
  if (!subscribe_to_changes()) return cannot("use", "nftables");
  if (library() == nullptr) return fail(ErrorCode::Unavailable, "{} is missing; install nftables", kLibraryFile);
  return run_nft("list tables").map([](const std::string& /*tables*/) {});
}

bool NftTable::any_exists() { return run_nft("list tables").value_or("").find("table ip berth_") != std::string::npos; }

Result<> NftTable::run(const std::string& script) {
  if (read_notices()) timer_.set({}, on_tampered_);
  // With no subscription meanwhile, this agent hears nothing of its own changes. Closing it also frees a descriptor
  // for the library.
  watch_.reset();
  notices_ = Descriptor();
  const Result<std::string> done = run_nft(script);
  notices_ = subscribe_to_changes();
  await_notices();
  if (script.size() > kLongScript) malloc_trim(0);
  return done.map([](const std::string& /*nothing*/) {});
}

void NftTable::await_notices() {
  watch_.reset();
  if (!notices_) return;
  watch_.emplace(loop_, notices_.get(), [this] {
    const bool harmed = read_notices();
    await_notices();
    if (harmed) on_tampered_();
  });
}

bool NftTable::read_notices() {
  constexpr std::array kDeletions{NFT_MSG_DELTABLE, NFT_MSG_DELCHAIN, NFT_MSG_DELRULE, NFT_MSG_DELSET,
                                  NFT_MSG_DELSETELEM};
  bool harmed = false;
  bool missed_some = false;
  const auto take = [&](std::uint16_t type, std::string_view body) {
    // The table's name is the first attribute of each of these.
    const std::string_view table =
        netlink::attribute(netlink::after(body, sizeof(nfgenmsg)), NFTA_TABLE_NAME).value_or("");
    harmed = harmed ||
             (std::ranges::count(kDeletions, NFNL_MSG_TYPE(type)) > 0 && table.substr(0, table.find('\0')) == name_);
  };
  std::array<char, 32 << 10> block;
  while (notices_) {
    const ssize_t count = recv(notices_.get(), block.data(), block.size(), 0);
    if (count <= 0 && errno != ENOBUFS) break;
    missed_some = missed_some || count < 0;
    if (count > 0) netlink::for_each_message({block.data(), static_cast<std::size_t>(count)}, take);
  }
  if (harmed || !missed_some) return harmed;
  return run_nft(fmt::format("list chain ip {} output", name_)).value_or("").find("vmap") == std::string::npos;
}

}  // namespace berth::agent
