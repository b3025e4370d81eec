#include "net/certificates.h"

#include <openssl/err.h>
#include <openssl/rand.h>

#include <algorithm>
#include <span>
#include <stdexcept>

#include "net/internal/pem.h"

namespace berth::net {
namespace {

// The subjects differ, or a verifier would take a certificate with its authority's key for a self-signed one.
constexpr const char* kAuthorityName = "Berth authority";
constexpr const char* kServerName = "Berth server";
// Fixed, so that a wrong clock on the issuing machine does no harm.
constexpr const char* kValidFrom = "20000101000000Z";
constexpr const char* kValidUntil = "20991231235959Z";

struct Extension {
  int id;
  const char* value;
};
constexpr Extension kAuthorityExtensions[] = {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                              {NID_key_usage, "critical,keyCertSign,cRLSign"}};
constexpr Extension kServerExtensions[] = {{NID_basic_constraints, "critical,CA:FALSE"},
                                           {NID_key_usage, "critical,digitalSignature"},
                                           {NID_ext_key_usage, "serverAuth,clientAuth"}};
/// The authority is named by its key and not by a serial number, so that any of its certificates will do.
constexpr Extension kKeyIdentifiers[] = {{NID_subject_key_identifier, "hash"},
                                         {NID_authority_key_identifier, "keyid:always"}};

std::string pem_in(BIO* memory) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory, &data);
  return {data, static_cast<std::size_t>(size)};
}

bool set_name(X509_NAME* name, const char* text) {
  return X509_NAME_add_entry_by_NID(name, NID_commonName, MBSTRING_ASC, reinterpret_cast<const unsigned char*>(text),
                                    -1, -1, 0) == 1;
}

/// Browsers refuse two certificates with one issuer and serial number.
bool set_random_serial(X509* certificate) {
  std::uint64_t serial = 0;
  return RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1 &&
         ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1) == 1;
}

bool add_extensions(X509* certificate, std::span<const Extension> extensions) {
  X509V3_CTX context{};
  // The certificate serves as its own issuer here, since the authority has the same key.
  X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
  X509V3_set_issuer_pkey(&context, X509_get0_pubkey(certificate));
  return std::ranges::all_of(extensions, [&](const Extension& wanted) {
    const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, &context, wanted.id, wanted.value));
    return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
  });
}

bool add_names(X509* certificate, const std::vector<std::string>& names) {
  if (names.empty()) return true;
  const Owned<GENERAL_NAMES> list(GENERAL_NAMES_new());
  for (const std::string& name : names) {
    GENERAL_NAME* entry = a2i_GENERAL_NAME(nullptr, nullptr, nullptr, GEN_IPADD, name.c_str(), 0);
    if (entry == nullptr) entry = a2i_GENERAL_NAME(nullptr, nullptr, nullptr, GEN_DNS, name.c_str(), 0);
    if (entry == nullptr) return false;
    sk_GENERAL_NAME_push(list.get(), entry);
  }
  ERR_clear_error();
  return X509_add1_ext_i2d(certificate, NID_subject_alt_name, list.get(), 0, X509V3_ADD_DEFAULT) == 1;
}

Outcome<std::string> certify(const std::string& key_text, const char* subject, std::span<const Extension> extensions,
                             const std::vector<std::string>& names) {
  const auto key = parse_key(key_text);
  if (!key) return tl::unexpected("cannot make a certificate: the key " + key.error());
  const Owned<X509> owned(X509_new());
  const Owned<BIO> text(BIO_new(BIO_s_mem()));
  X509* const certificate = owned.get();
  const bool made = owned && text && X509_set_version(certificate, X509_VERSION_3) == 1 &&
                    set_random_serial(certificate) && set_name(X509_get_subject_name(certificate), subject) &&
                    set_name(X509_get_issuer_name(certificate), kAuthorityName) &&
                    ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), kValidFrom) == 1 &&
                    ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), kValidUntil) == 1 &&
                    X509_set_pubkey(certificate, key->get()) == 1 && add_extensions(certificate, extensions) &&
                    add_extensions(certificate, kKeyIdentifiers) && add_names(certificate, names) &&
                    X509_sign(certificate, key->get(), EVP_sha256()) > 0 &&
                    PEM_write_bio_X509(text.get(), certificate) == 1;
  if (!made) return tl::unexpected("cannot make a certificate: " + take_openssl_error());
  return pem_in(text.get());
}

bool is_name(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view(".-_:*").find(static_cast<char>(letter)) != std::string::npos;
  });
}

}  // namespace

std::string make_key() {
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Owned<BIO> text(BIO_new(BIO_s_mem()));
  if (!key || !text || PEM_write_bio_PrivateKey(text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1) {
    throw std::runtime_error("cannot make a key: " + take_openssl_error());
  }
  return pem_in(text.get());
}

Outcome<std::string> make_authority(const std::string& key) {
  return certify(key, kAuthorityName, kAuthorityExtensions, {});
}

Outcome<Identity> issue(const std::string& key, const std::vector<std::string>& names) {
  if (const auto odd = std::ranges::find_if_not(names, is_name); odd != names.end()) {
    return tl::unexpected('"' + *odd + "\" is neither a DNS name nor an IP address");
  }
  return certify(key, kServerName, kServerExtensions, names).map([&](std::string chain) {
    return Identity{key, std::move(chain)};
  });
}

Outcome<Identity> load_identity(const std::string& certificate_file, const std::string& key_file) {
  auto chain_text = read_pem_file(certificate_file);
  if (!chain_text) return tl::unexpected(chain_text.error());
  const auto chain = parse_chain(*chain_text);
  if (!chain) return tl::unexpected(certificate_file + ' ' + chain.error());
  auto key_text = read_pem_file(key_file);
  if (!key_text) return tl::unexpected(key_text.error());
  const auto key = parse_key(*key_text);
  if (!key) return tl::unexpected(key_file + ' ' + key.error());
  if (X509_check_private_key(chain->front().get(), key->get()) != 1) {
    ERR_clear_error();
    return tl::unexpected("the key in " + key_file + " does not match the first certificate in " + certificate_file);
  }
  return Identity{std::move(*key_text), std::move(*chain_text)};
}

Outcome<std::string> fingerprint_of(const Identity& identity) {
  const auto chain = parse_chain(identity.chain);
  if (!chain) return tl::unexpected("the chain " + chain.error());
  std::string fingerprint = fingerprint_of(*chain->front());
  if (fingerprint.empty()) return tl::unexpected("cannot read the certificate's key: " + take_openssl_error());
  return fingerprint;
}

}  // namespace berth::net
