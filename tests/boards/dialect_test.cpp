#include "boards/dialect.h"

#include "helpers.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

Dialect load(const std::string& keys) {
  const TemporaryFolder folder;
  const std::string start = "format: 1\nscript_digest: x\n";
  fs::copy(task_specs_folder() / "dialects/pmpp2.yml", folder.path());
  write_file(folder.path() / "other.yml", start + "like: mine\n");
  write_file(folder.path() / "mine.yml", start + keys);
  return load_dialect(folder.path() / "mine.yml");
}

TEST(DialectFile, AFaultIsRefusedWithItsLine) {
  for (const auto& [keys, words] :
       {std::pair("like: mine", "mine.yml:3: 'like' goes in a circle: mine, mine"),
        {"like: other", "other.yml:3: 'like' goes in a circle: mine, other, mine"},
        {"like: ./mine", "more than 16"},
        {"like: absent", "mine.yml:3: there is no dialect 'absent'"},
        {"clock: host", "stop.min_samples is missing"},
        {"like: pmpp2\nclock: graph", "benchmark.timed.graph_seconds is missing"},
        {"like: pmpp2\nclock: sundial", "mine.yml:4: expected events, host, graph"},
        {"like: pmpp2\nflush: {before_event: true}",
         "mine.yml:4: unknown key 'before_event'; did you mean 'before_events'"},
        {"like: pmpp2\nClock: host", "did you mean 'clock'"},
        {"like: pmpp2\nbenchmark: {failure_exit_code: 256}", "must be from 0 to 255"},
        {"like: pmpp2\nbatch: {max_inputs: 2000000000}", "max_inputs must be"},
        {"like: pmpp2\nrest_seconds: 1e30", "rest_seconds must be at most"},
        {"like: pmpp2\nclone: {test_parts: [weight]}", "index of an input"},
        {"like: pmpp2\nenvironment: {A=B: c}", "cannot name a variable"}}) {
    EXPECT_THAT([&text = keys] { load(text); }, fails_with(ExitCode::BadSpec, words)) << keys;
  }
}

TEST(DialectFile, AKeyOfALaterReleaseIsPassedOver) {
  EXPECT_EQ(load("like: pmpp2\nsomething_new: 1").benchmark.timed.max_samples, 100);
}

}  // namespace
}  // namespace kettle
