#include "worker/tasks/task.h"

#include <algorithm>

namespace kettle {

bool ComparedOutput::agrees() const {
  try {
    return received.defined() && list_mismatches(received, expected, tolerance).empty();
  } catch (const c10::AcceleratorError&) {
    throw;
  } catch (const c10::OutOfMemoryError&) {
    throw;
  } catch (const c10::Error&) {  // A shape, dtype or device that the checker cannot compare.
    return false;
  }
}

bool Judgement::passed() const {
  return verdict ? verdict->passed() : std::ranges::all_of(compared, &ComparedOutput::agrees);
}

}  // namespace kettle
