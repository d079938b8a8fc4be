#include "protocol/record.h"

#include "helpers.h"

namespace kettle {
namespace {

Record any_record(Random& random) {
  const auto text = [&] {
    return random.text("a \"\\\n\t{}:,\x01", 0, 12) + random.one_of({"", "µ🐌"});
  };
  std::vector<double> samples(random.between(0, 5));
  for (double& sample : samples) sample = static_cast<double>(random.between(1, INT64_MAX)) / 3e9;
  const Finding finding = {
      "scaled",         Severity::Warning,     text(), text(), text(),  {text()}, 7, text(), text(),
      {{text()}, 2, 3}, {{text()}, 4, 5, {6}}, 1,      true,   {text()}};
  return random.one_of<Record>(
      {record::Ready{}, record::Activity{text()}, record::CaseStarted{},
       record::Progress{static_cast<int>(random.between(0, 1000))},
       record::CaseEnded{
           {text(), text()}, samples, random.between(0, 1300), 4096, {1.5, 2.5, 3.5, 4.5}},
       record::Compiling{text(), true}, record::Notice{text()},
       record::Found{finding, random.between(0, INT64_MAX), text()}, record::Suspect{},
       record::Suspect{finding}, record::Unchecked{text()},
       record::Measured{{1.5, 2.5, 3.5, 4.5, 5.5}}, record::Traced{{1.5, 2.5, 3.5, 4.5}},
       record::SeedsTried{{text(), 9, 1, 0.25, random.between(0, INT32_MAX), 0.5}},
       record::DryRan{{9, 8, 7, 6, 1.5, 2.5}}, record::FilesRead{{{text(), text()}}},
       record::NeedsColdStart{text()}, record::Done{ExitCode::CudaError, text(), true, true, 6.5}});
}

TEST(Record, AnyRecordIsOneLineThatReadsBack) {
  Random random(4);
  for (int round = 0; round < 2000; ++round) {
    const Record record = any_record(random);
    const std::string line = encode(record);
    ASSERT_EQ(line.find('\n'), std::string::npos);
    ASSERT_TRUE(decode_record(line) == record) << line;
  }
}

TEST(Record, ACutLineIsNoRecord) {
  Random random(5);
  for (int round = 0; round < 2000; ++round) {
    const std::string line = encode(any_record(random));
    ASSERT_FALSE(decode_record(line.substr(0, random.between(0, std::ssize(line) - 1)))) << line;
  }
}

TEST(Record, ADamagedLineNeverThrows) {
  Random random(6);
  for (int round = 0; round < 2000; ++round) {
    std::string line = encode(any_record(random));
    line[random.between(0, std::ssize(line) - 1)] = static_cast<char>(random.between(0, 255));
    ASSERT_NO_THROW(decode_record(line)) << line;
  }
}

TEST(Record, OtherTextIsNoRecord) {
  for (const char* line : {"check: pass", "[]", "7", R"({"type":"done"})", R"({"type":"other"})"}) {
    EXPECT_FALSE(decode_record(line)) << line;
  }
}

}  // namespace
}  // namespace kettle
