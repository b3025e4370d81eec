#pragma once

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <memory>
#include <string>
#include <vector>

#include "net/http.h"

// OpenSSL's objects, and reading them from text.
namespace berth::net {

struct Release {
  void operator()(BIO* object) const { BIO_free(object); }
  void operator()(EVP_PKEY* object) const { EVP_PKEY_free(object); }
  void operator()(GENERAL_NAMES* object) const { GENERAL_NAMES_free(object); }
  void operator()(SSL* object) const { SSL_free(object); }
  void operator()(X509* object) const { X509_free(object); }
  void operator()(X509_EXTENSION* object) const { X509_EXTENSION_free(object); }
  void operator()(X509_STORE* object) const { X509_STORE_free(object); }
};
template <class T>
using Owned = std::unique_ptr<T, Release>;

/// Never empty.
using Chain = std::vector<Owned<X509>>;

/// Fails if the file is larger than 4 MiB. The error names the file.
[[nodiscard]] Outcome<std::string> read_pem_file(const std::string& file);
/// The errors of these two are written to follow the name of what was parsed: "holds no ...".
[[nodiscard]] Outcome<Owned<EVP_PKEY>> parse_key(const std::string& pem);
[[nodiscard]] Outcome<Chain> parse_chain(const std::string& pem);

/// Empty if the certificate's key cannot be encoded.
[[nodiscard]] std::string fingerprint_of(const X509& certificate);

/// Why OpenSSL last failed on this thread. It empties the thread's queue of errors.
[[nodiscard]] std::string take_openssl_error();

}  // namespace berth::net
