// The server refuses a name in which the package better_profanity finds a rude word.

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "driver/check/upload/rules.h"
#include "support/text.h"

namespace kettle {
namespace {

/// Of its 900, those that someone might give a kernel, in innocence or in anger.
constexpr std::string_view refused_words =
    "arse ass asshole bastard bitch bullshit crap cum damn dick dummy dopey drunk erect fart fat "
    "flange foobar fubar fuck fucked fucking god goddamn hell homo hump jerk kill knob len lmao "
    "lmfao maxi meth moron nad naked omg oral organ pawn pee piss pissed pms poop pot rum rump "
    "screw screwed scum sex shit shitty slave slope snatch sniper strip stroke stupid suck sucked "
    "teste thrust tit toke tramp turd ugly vodka wad wang weed weirdo wtf xx xxx";

/// It joins this many words that follow one another.
constexpr std::size_t max_joined = 6;

bool can_stand_for(char typed, char letter) {
  constexpr std::string_view pairs = "@a4ali1i0o@ovuuv1l3e$s5s7t";
  for (std::size_t at = 0; at < pairs.size(); at += 2) {
    if (pairs[at] == typed && pairs[at + 1] == letter) return true;
  }
  return typed == letter;
}

}  // namespace

std::optional<Finding> check_name_for_rudeness(const std::string& name) {
  std::string spaced = lower_case(name);
  const auto parts_words = [](unsigned char c) {
    return c < 0x80 && std::isalnum(c) == 0 && c != '@' && c != '$';
  };
  std::ranges::replace_if(spaced, parts_words, ' ');
  const std::vector<std::string_view> words = split_words(spaced);
  const std::vector<std::string_view> refused = split_words(refused_words);
  for (std::size_t first = 0; first < words.size(); ++first) {
    std::string joined;
    for (std::size_t last = first; last < std::min(words.size(), first + max_joined); ++last) {
      joined += words[last];
      const auto word = std::ranges::find_if(refused, [&](std::string_view candidate) {
        return std::ranges::equal(joined, candidate, can_stand_for);
      });
      if (word == refused.end()) continue;
      return Finding{
          .code = "bad-file",
          .message = fmt::format("the server refuses its name, for the rude word '{}'", *word),
          .fix = "rename the file"};
    }
  }
  return std::nullopt;
}

}  // namespace kettle
