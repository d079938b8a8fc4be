#include "process/child.h"

#include <unistd.h>

#include <csignal>

#include "helpers.h"
#include "process/file_lock.h"
#include "process/keeper.h"
#include "support/temporary_folder.h"

namespace kettle {
namespace {

constexpr double long_enough = 30;

[[noreturn]] void wait_forever() {
  while (true) pause();
}

TEST(Child, KeepsItsChannelApartFromItsOutput) {
  const auto child =
      Child::spawn({.arguments = {"/bin/sh", "-c", "echo a; echo b >&2; echo c >&3; exit 7"}});
  EXPECT_EQ(child->read_line(Deadline(long_enough)), "c");
  EXPECT_EQ(child->wait(Deadline(long_enough)).describe(), "exited with code 7");
  EXPECT_EQ(child->out().tail(), "a\n");
  EXPECT_EQ(child->err().tail(), "b\n");
}

TEST(Child, NamesTheSignalThatKilledIt) {
  const auto child = Child::fork([] { return raise(SIGTERM); });
  EXPECT_THAT(child->wait(Deadline(long_enough)).describe(), testing::HasSubstr("SIGTERM"));
}

TEST(Child, SaysWhyAProgramCannotRun) {
  const auto child = Child::spawn({.arguments = {"/no/such/program"}});
  EXPECT_EQ(child->wait(Deadline(long_enough)).code, 127);
  EXPECT_THAT(child->err().last_line(), testing::HasSubstr("cannot run /no/such/program"));
}

TEST(Child, ATimeoutEndsEvenDescendantsThatLeftTheSession) {
  const auto child = Child::fork([]() -> int {
    if (fork() == 0) {
      setsid();
      if (fork() != 0) _exit(0);
      Channel(Fd(child_channel_fd)).send(std::to_string(getpid()));
    }
    wait_forever();
  });
  const pid_t daemon = std::stoi(child->read_line(Deadline(long_enough)).value_or(""));
  ASSERT_EQ(kill(daemon, 0), 0);
  EXPECT_EQ(child->wait(Deadline(0.01)).kind, ExitStatus::Kind::TimedOut);
  EXPECT_EQ(kill(daemon, 0), -1);
}

TEST(Child, CanBeHandedToAnotherOwner) {
  auto [giver, taker] = socket_pair();
  const auto first = Child::spawn({.arguments = {"/bin/sh", "-c", "read word <&3; echo $word"}});
  Channel(std::move(giver)).send("yours", first->descriptors());
  first->release();

  Channel receiver(std::move(taker));
  ASSERT_EQ(receiver.receive(Deadline(long_enough)), "yours");
  Child second(receiver.take_descriptors());
  second.send("hello");
  EXPECT_TRUE(second.wait(Deadline(long_enough)).succeeded());
  EXPECT_EQ(second.out().tail(), "hello\n");
}

TEST(Child, LeavesItsOutputToTheNextOwnerHoweverLateItIsReleased) {
  auto [giver, taker] = socket_pair();
  const auto first = Child::spawn({.arguments = {"/bin/sh", "-c", "echo early"}});
  Channel(std::move(giver)).send("yours", first->descriptors());
  while (!first->has_ended()) usleep(1000);
  first->release();

  Channel receiver(std::move(taker));
  ASSERT_EQ(receiver.receive(Deadline(long_enough)), "yours");
  Child second(receiver.take_descriptors());
  EXPECT_TRUE(second.wait(Deadline(long_enough)).succeeded());
  EXPECT_EQ(second.out().tail(), "early\n");
}

TEST(CapturedOutput, IsCutAsTheServerCutsIt) {
  CapturedOutput output;
  const std::string line = std::string(99, 'x') + '\n';
  for (int i = 0; i < 1000; ++i) output.append(line);
  output.append("the end");
  EXPECT_EQ(output.as_server_reports().substr(162 * line.size()), "[...] 839 lines omitted");
  EXPECT_EQ(output.last_line(), "the end");
}

TEST(FileLock, IsSharedOrHeldAlone) {
  const TemporaryFolder folder;
  FileLock first(folder.path() / "lock");
  FileLock second(folder.path() / "lock");
  ASSERT_TRUE(first.try_acquire(FileLock::Mode::Shared));
  EXPECT_TRUE(second.try_acquire(FileLock::Mode::Shared));
  EXPECT_FALSE(second.try_acquire(FileLock::Mode::Exclusive));

  bool announced = false;
  second.acquire(FileLock::Mode::Exclusive, [&](double /*seconds*/) {
    announced = true;
    first.release();
  });
  EXPECT_TRUE(announced);
  EXPECT_FALSE(first.try_acquire(FileLock::Mode::Shared));
}

}  // namespace
}  // namespace kettle
