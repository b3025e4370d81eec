#include "net/certificates.h"

#include <openssl/pem.h>

#include "http_fixture.h"
#include "net/interfaces.h"

namespace berth::net {
namespace {

std::string locked_key() {
  EVP_PKEY* key = EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256");
  BIO* memory = BIO_new(BIO_s_mem());
  PEM_write_bio_PKCS8PrivateKey(memory, key, EVP_aes_128_cbc(), "word", 4, nullptr, nullptr);
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory, &data);
  std::string text(data, size);
  BIO_free(memory);
  EVP_PKEY_free(key);
  return text;
}

TEST(Certificates, AFingerprintFollowsTheKey) {
  const std::string key = make_key();
  const std::string fingerprint = fingerprint_of(issue(key, {"a.test"}).value()).value();
  EXPECT_EQ(fingerprint.size(), 64U);
  EXPECT_EQ(fingerprint.find_first_not_of("0123456789abcdef"), std::string::npos);
  EXPECT_EQ(fingerprint_of(issue(key, {"::1"}).value()).value(), fingerprint);
  EXPECT_NE(fingerprint_of(issue(make_key(), {"a.test"}).value()).value(), fingerprint);
}

TEST(Certificates, RefusesWhatIsNotAKeyOrAName) {
  EXPECT_FALSE(make_authority("key"));
  EXPECT_FALSE(issue("", {}));
  EXPECT_FALSE(fingerprint_of({}));
  for (const char* name : {"", "a,DNS:b", "a b"}) EXPECT_FALSE(issue(make_key(), {name})) << name;
}

TEST(Certificates, LoadingNamesTheFileAndTheCause) {
  const Scratch scratch;
  const Identity identity = issue(make_key(), {}).value();
  const std::string chain = scratch.write("chain", identity.chain);
  const std::string key = scratch.write("key", identity.key);
  EXPECT_EQ(load_identity(chain, key).value().chain, identity.chain);

  EXPECT_TRUE(mentions(load_identity(scratch.path("gone"), key).error(), "gone: No such file"));
  EXPECT_TRUE(mentions(load_identity(scratch.path("."), key).error(), "Is a directory"));
  EXPECT_TRUE(mentions(load_identity(key, key).error(), key + " holds no certificate"));
  EXPECT_TRUE(mentions(load_identity(chain, chain).error(), chain + " holds no private key"));
  EXPECT_TRUE(
      mentions(load_identity(scratch.write("cut", identity.chain.substr(0, 200)), key).error(), "cut holds a damaged"));
  EXPECT_TRUE(mentions(load_identity(chain, scratch.write("other", make_key())).error(), "other does not match"));
  EXPECT_TRUE(mentions(load_identity(chain, scratch.write("locked", locked_key())).error(), "needs a passphrase"));
}

TEST(Interfaces, ListsNoLocalOnlyAddressAndIpv4First) {
  bool seen_v6 = false;
  for (const std::string& address : local_addresses()) {
    EXPECT_FALSE(Address{address}.is_loopback() || address.starts_with("fe80:") || address.starts_with("169.254."));
    const bool v6 = address.find(':') != std::string::npos;
    EXPECT_TRUE(v6 || !seen_v6);
    seen_v6 = v6;
  }
}

}  // namespace
}  // namespace berth::net
