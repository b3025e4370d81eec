#include <gmock/gmock.h>

#include "agent/drivers/container/api.h"
#include "agent/drivers/container/meter.h"
#include "agent/drivers/container/registry.h"
#include "os/directories.h"
#include "os/whole_file.h"

// What differs between Docker and the Podman of the end-to-end tests, and what needs no engine.
namespace berth::agent {
namespace {

TEST(ImageName, SplitsIntoRegistryRepositoryAndVersion) {
  const auto parts = [](const std::string& image) {
    const ImageName name(image);
    return fmt::format("{} {} {}", name.registry, name.repository, name.version);
  };
  EXPECT_EQ(parts("nginx"), "docker.io nginx latest");
  EXPECT_EQ(parts("nginx:"), "docker.io nginx latest");
  EXPECT_EQ(parts("shop/web:1.2"), "docker.io shop/web 1.2");
  EXPECT_EQ(parts("index.docker.io/shop/web"), "docker.io index.docker.io/shop/web latest");
  EXPECT_EQ(parts("localhost/web"), "localhost localhost/web latest");
  EXPECT_EQ(parts("r.example:5000/web"), "r.example:5000 r.example:5000/web latest");
  EXPECT_EQ(parts("r.example:5000/web:1@sha256:ab"), "r.example:5000 r.example:5000/web sha256:ab");
}

TEST(RegistryLogin, GoesOnlyToItsOwnRegistry) {
  std::string dir = fs::temp_directory_path() / "berth-docker-XXXXXX";
  ASSERT_NE(mkdtemp(dir.data()), nullptr);
  const auto login = [&](const std::string& registry, std::string_view config) {
    EXPECT_TRUE(replace_file(fs::path(dir) / "config.json", config, Survives::Crash));
    return login_for(registry, dir);
  };
  constexpr std::string_view kConfig = R"({"credHelpers": {"h.example": "ecr"}, "auths": {
      "https://index.docker.io/v1/": {"auth": "YTpi"}, "t.example": {"identitytoken": "t"}}})";
  EXPECT_THAT(login("docker.io", kConfig).header, testing::StartsWith("eyJ1c2VybmFtZSI6ImEiLCJwYXNzd29yZCI6ImIi"));
  EXPECT_NE(login("t.example", kConfig).header, "");
  EXPECT_EQ(login("docker.io.example", kConfig).header, "");
  EXPECT_EQ(login("h.example", kConfig).helper, "docker-credential-ecr");
  EXPECT_EQ(login("docker.io", R"({"credsStore": "pass"})").server, "https://index.docker.io/v1/");
  EXPECT_EQ(header_from_helper("t.example", R"({"Username": "<token>", "Secret": "t"})"),
            login("t.example", kConfig).header);
  EXPECT_EQ(header_from_helper("t.example", "[]"), "");
  EXPECT_THAT(login("docker.io", "{").note, testing::HasSubstr("cannot be read"));
  EXPECT_EQ(login("docker.io", R"({"auths": {"docker.io": {"auth": "=="}}, "credHelpers": 3})").header, "");
  fs::remove_all(dir);
}

TEST(EngineApi, ReadsTimesInAnyZone) {
  EXPECT_EQ(api::time_in("1970-01-02T00:00:01.250999999Z"), Time(24h + 1250ms));
  EXPECT_EQ(api::time_in("1970-01-02T01:30:00+01:30"), Time(24h));
  EXPECT_EQ(api::time_in("1970-01-01T22:00:00.5-02:00"), Time(24h + 500ms));
  EXPECT_EQ(api::time_in("0001-01-01T00:00:00Z"), std::nullopt);
  EXPECT_EQ(api::time_in("1970-01-02T00:00:00"), std::nullopt);
}

TEST(EngineApi, LeavesThePageCacheOutOfMemory) {
  for (const char* parts : {R"({"file": 70, "shmem": 10})", R"({"total_cache": 70, "total_shmem": 10})"}) {
    const auto stats = api::stats_in(fmt::format(
        R"({{"cpu_stats": {{"cpu_usage": {{"total_usage": 5000000}}}}, "memory_stats": {{"usage": 100, "stats": {}}},
            "networks": {{"eth0": {{"rx_bytes": 1, "tx_bytes": 2}}, "eth1": {{"rx_bytes": 4}}}}}})",
        parts));
    ASSERT_TRUE(stats);
    EXPECT_EQ(stats->consumption.cpu_time, 5ms);
    EXPECT_EQ(stats->consumption.memory.value, 40);
    EXPECT_EQ(stats->consumption.traffic.value, 7);
    EXPECT_FALSE(stats->with_cache);
  }
}

TEST(EngineApi, ReadsAPullInAnyPieces) {
  api::Lines lines;
  EXPECT_THAT(lines.feed(R"({"status": "Downloading", "id": "a", "progressDetail": {"cur)"), testing::IsEmpty());
  const auto whole = lines.feed("rent\": 2, \"total\": 5}}\r\n{\"error\": \"no space\"}\r\n{");
  ASSERT_EQ(whole.size(), 2U);
  EXPECT_EQ(api::pull_step_in(whole[0]).received.value, 2);
  EXPECT_EQ(api::pull_step_in(whole[1]).error, "no space");
}

TEST(EngineApi, RepeatsNothingOfARefusalThatMayQuoteAnExpandedProgram) {
  const auto message = [](const std::string& text) {
    return api::message_in({.status = 500, .body = R"({"message": ")" + text + R"("})"}, "/no/${S}");
  };
  EXPECT_EQ(message("stat /no/value: no such file or directory"), R"("/no/${S}": no such file or directory)");
  EXPECT_THAT(message("/no/value is odd"), testing::Not(testing::HasSubstr("value")));
  EXPECT_TRUE(api::blames_the_disk(message("mkdir /var/lib/x: No space left on device")));
  EXPECT_FALSE(api::blames_the_disk(message("/no/value: permission denied")));
}

TEST(Meter, AdvancesEvenlyBetweenReadings) {
  Meter meter(Time(100s));
  meter.record({.cpu_time = 5s, .traffic = {1000}}, Time(110s));
  EXPECT_EQ(meter.show(Time(112s)).cpu_time, 1s);
  EXPECT_EQ(meter.show(Time(120s)).traffic.value, 1000);
  meter.record({.cpu_time = 5s, .traffic = {1000}}, Time(120s));
  EXPECT_EQ(meter.show(Time(200s)).cpu_time, 5s);
}

}  // namespace
}  // namespace berth::agent
