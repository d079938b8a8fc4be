#include "driver/remote/work.h"

#include "driver/check/check.h"
#include "driver/evaluate/evaluate.h"
#include "driver/pack/pack.h"

namespace kettle {

Answer do_here(const Work& work, Observer& observer) {
  const Request& request = work.request;
  switch (work.kind) {
    case Work::Kind::Evaluate: return {evaluate(request, observer)};
    case Work::Kind::Check: return {check(request, observer)};
    case Work::Kind::Compare: return {compare(request, work.files, work.compare, observer)};
    case Work::Kind::Profile: {
      auto [result, ncu_report] = profile(request, work.profile, observer);
      return {std::move(result), std::move(ncu_report)};
    }
    case Work::Kind::Pack: {
      auto [result, text, verification] = pack(request, work.packed_name, observer);
      return {std::move(result), std::move(text), std::move(verification)};
    }
    default: throw std::logic_error("that work has no submission of its own");
  }
}

Result empty_result(const Work& work) {
  // In the order of `Work::Kind`.
  constexpr std::array names = {"",        "check", "compare", "sweep",
                                "profile", "pack",  "doctor",  "stop"};
  return {.file = work.files.empty() ? work.request.name() : work.files.front(),
          .command = work.kind == Work::Kind::Evaluate ? name_of(work.request.phases.back())
                                                       : names.at(static_cast<int>(work.kind)),
          .machine = work.request.machine};
}

}  // namespace kettle
