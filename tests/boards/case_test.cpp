#include "boards/case.h"

#include <regex>

#include "helpers.h"
#include "protocol/job.h"
#include "support/text.h"

namespace kettle {
namespace {

TEST(Case, ReadsNumbersAndWordsAndKeepsTheLastValue) {
  EXPECT_EQ(parse_case(" size:1; mode:  fast ;size: -3"),
            (Arguments{{"size", -3}, {"mode", "fast"}}));
}

TEST(Case, NamesWhatIsWrong) {
  EXPECT_THAT([] { parse_case("size: 1.5"); }, fails_with(ExitCode::BadSpec, "not '1.5'"));
  EXPECT_THAT([] { parse_case("size=1"); }, fails_with(ExitCode::BadSpec, "'size=1' is not"));
  EXPECT_THAT([] { parse_case("a: 1;\nb: 2"); }, fails_with(ExitCode::BadSpec, "one line"));
}

TEST(Case, AnyWellFormedLineReadsBack) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const auto space = [&] { return random.text(" \t", 0, 2); };
    Arguments expected;
    std::string line;
    for (auto pairs = random.between(1, 5); pairs > 0; --pairs) {
      const std::string key = random.text("abXY", 1, 3);
      const std::int64_t number = random.between(INT64_MIN, INT64_MAX) >> random.between(0, 63);
      const std::string word = random.text("azAZ", 0, 1);
      expected[key] = word.empty() ? Argument(number) : Argument(word);
      line +=
          fmt::format("{}{}:{}{}{}{}", space(), key, space(),
                      word.empty() ? std::to_string(number) : word, space(), pairs > 1 ? ";" : "");
    }
    ASSERT_EQ(parse_case(line), expected) << line;
  }
}

TEST(Case, AcceptsExactlyTheGrammar) {
  const std::string pair = "[ ]*[[:alpha:]]+:[ ]*([[:alpha:]]+|[-+]?[[:digit:]]+)[ ]*";
  const std::regex grammar(pair + "(;" + pair + ")*");
  Random random(2);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string line = "ab: 12; c: d";
    for (auto edits = random.between(1, 3); edits > 0; --edits) {
      line.replace(random.between(0, std::ssize(line)), random.between(0, 1),
                   random.text("a1 :;-+._\"", 0, 1));
    }
    if (std::regex_match(line, grammar)) {
      ASSERT_NO_THROW(parse_case(line)) << line;
      ++accepted;
    } else {
      ASSERT_THROW(parse_case(line), UserError) << line;
    }
  }
  EXPECT_GT(accepted, 500);
  EXPECT_LT(accepted, 4500);
}

TEST(Case, MixesSecretSeeds) {
  EXPECT_EQ(mix_seed(5, 7), 83);
  EXPECT_EQ(mix_seed(4242, 123456789), 7621313149526238);
  EXPECT_EQ(case_arguments("seed: 5", {}, 0), (Arguments{{"seed", 20}}));
  EXPECT_EQ(case_arguments("seed: 5", {}, std::nullopt), (Arguments{{"seed", 5}}));
  EXPECT_EQ(case_arguments("size: 5", {}, 7), (Arguments{{"size", 5}}));
  EXPECT_THAT([] { mix_seed(INT64_MAX, 1); }, fails_with(ExitCode::BadSpec, "too large"));
}

TEST(Case, EachGrammarTakesItsOwnWords) {
  using Words = CaseRules::Words;
  const CaseRules identifiers = {.words = Words::Identifiers};
  EXPECT_THAT([] { parse_case("a_b: 1"); }, fails_with(ExitCode::BadSpec, "a name of letters"));
  EXPECT_THROW(parse_case("a1: 1", {.words = Words::Underscored}), UserError);
  EXPECT_THROW(parse_case("a: 1x", identifiers), UserError);
  EXPECT_EQ(parse_case("_a1: b_2", identifiers), (Arguments{{"_a1", "b_2"}}));
}

TEST(Case, OnlyLowerCaseBooleansAreConverted) {
  EXPECT_EQ(parse_case("a: true; b: false; c: False", {.booleans = true}),
            (Arguments{{"a", true}, {"b", false}, {"c", "False"}}));
  EXPECT_EQ(parse_case("b: false"), (Arguments{{"b", "false"}}));
}

TEST(Case, ListsOfNumbersBecomeTuples) {
  using Tuple = std::vector<std::int64_t>;
  EXPECT_EQ(parse_case("m : [1, -2]; n: (3); k: [ ]; x: [1,]", {.tuples = true}),
            (Arguments{{"m", Tuple{1, -2}}, {"n", Tuple{3}}, {"k", Tuple{}}, {"x", "[1,]"}}));
  EXPECT_THROW(parse_case("m: [1, 2]"), UserError);
  EXPECT_THROW(parse_case("m: [[1], [2]]", {.tuples = true}), UserError);
}

TEST(Seeds, TheOldestScriptsMixNone) {
  EXPECT_EQ(case_as_run("seed: 5", {.mixes_secret_seed = false}, 7), "seed: 5");
  EXPECT_EQ(case_as_run("m: [1, 2]; seed : 5", {.tuples = true}, 7, 42), "m: [1, 2]; seed: 125");
}

TEST(Job, CarriesAnyBytesOnOneLine) {
  const Job job = {.phase = Phase::Leaderboard,
                   .cases = {"size: 10"},
                   .secret_seed = 10,
                   .dialect = {.leaderboard = {.seed_step = 13}},
                   .file = "caf\xE9\n%n%p.py",
                   .environment = {{"A", "\xFF"}}};
  const std::string line = encode(job);
  EXPECT_EQ(line.find('\n'), std::string::npos);
  const Job decoded = decode_job(line);
  EXPECT_EQ(decoded.file, job.file);
  EXPECT_EQ(decoded.environment, job.environment);
  EXPECT_EQ(decoded.secret_seed, 10);
  EXPECT_EQ(decoded.dialect.protocol(decoded.phase).seed_step, 13);
}

}  // namespace
}  // namespace kettle
