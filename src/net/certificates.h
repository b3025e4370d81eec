#pragma once

#include <string>
#include <vector>

#include "net/http.h"

namespace berth::net {

/// What a TLS server presents, in PEM.
struct Identity {
  std::string key;
  /// Its own certificate first.
  std::string chain;
};

/// A new P-256 private key, in PEM. Throws if the system has no randomness to give.
[[nodiscard]] std::string make_key();

/// A self-signed authority's certificate, in PEM. Any that was made from a key verifies all that is issued from it.
[[nodiscard]] Outcome<std::string> make_authority(const std::string& key);

/// A certificate for the key itself, under the key's authority. Each name is a DNS name or an IP address.
[[nodiscard]] Outcome<Identity> issue(const std::string& key, const std::vector<std::string>& names);

/// Reads PEM files and checks that they belong together. A key with a passphrase is an error.
[[nodiscard]] Outcome<Identity> load_identity(const std::string& certificate_file, const std::string& key_file);

/// The SHA-256 of the certificate's SubjectPublicKeyInfo, as 64 lower-case hex digits. It lasts as long as the key.
[[nodiscard]] Outcome<std::string> fingerprint_of(const Identity& identity);

}  // namespace berth::net
