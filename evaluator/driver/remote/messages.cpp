#include "driver/remote/messages.h"

#include "driver/remote/base64.h"
#include "driver/remote/fields.h"
#include "support/digest.h"
#include "support/folders.h"
#include "support/text.h"

namespace kettle {
namespace {

constexpr std::int64_t default_silence_seconds = 60;

template <typename Message>
constexpr std::string_view marker = std::is_same_v<Message, ToMachine> ? "@kettle> " : "@kettle< ";

template <typename Message>
nlohmann::json fields_of(const Message& message) {
  return std::visit(
      []<typename Fields>(const Fields& fields) {
        if constexpr (std::is_empty_v<Fields>) {
          return nlohmann::json();
        } else {
          return nlohmann::json(fields);
        }
      },
      message);
}

/// CBOR, unlike JSON, carries any bytes and any number.
template <typename Message>
std::string line_of(const Message& message, nlohmann::json fields) {
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json::array({message.index(), std::move(fields)}), bytes);
  return fmt::format("{}{} {}\n", marker<Message>, digest(bytes), to_base64(bytes));
}

void cut_out(std::string_view mirror, nlohmann::json& value) {
  if (value.is_string()) value = replace_all(value.get_ref<std::string&>(), mirror, "");
  if (value.is_array()) {
    for (nlohmann::json& item : value) cut_out(mirror, item);
  }
  if (!value.is_object()) return;
  nlohmann::json::object_t renamed;
  for (auto& [key, item] : value.get_ref<nlohmann::json::object_t&>()) {
    if (key != "product") cut_out(mirror, item);  // A binary file must keep its length.
    renamed[replace_all(key, mirror, "")] = std::move(item);
  }
  value = std::move(renamed);
}

template <typename Message, std::size_t index = 0>
Message message_from(std::size_t wanted, const nlohmann::json& fields) {
  if constexpr (index == std::variant_size_v<Message>) {
    throw std::runtime_error("a message is of no known kind");
  } else {
    using Fields = std::variant_alternative_t<index, Message>;
    if (index != wanted) return message_from<Message, index + 1>(wanted, fields);
    if constexpr (std::is_empty_v<Fields>) {
      return Fields();
    } else {
      return fields.get<Fields>();
    }
  }
}

}  // namespace

std::string spoken_version() {
  return fmt::format("{}+{}", KETTLE_VERSION, message_format);
}

double silence_limit_seconds() {
  return static_cast<double>(std::max<std::int64_t>(
      environment_count("KETTLE_SILENCE_SECONDS", default_silence_seconds), 1));
}

std::string encode(const ToMachine& message) {
  return line_of(message, fields_of(message));
}

std::string encode(const FromMachine& message, const fs::path& mirror) {
  nlohmann::json fields = fields_of(message);
  if (!mirror.empty()) cut_out(mirror.native(), fields);
  return line_of(message, std::move(fields));
}

template <typename Message>
std::optional<Message> decode(std::string_view line) {
  using Opposite = std::conditional_t<std::is_same_v<Message, ToMachine>, FromMachine, ToMachine>;
  if (line.find(marker<Opposite>) != line.npos) {
    throw std::runtime_error("the pipe echoes what is sent, as a terminal does: ask for none");
  }
  const std::size_t start = line.find(marker<Message>);  // Noise need not end its line.
  if (start == line.npos) return std::nullopt;
  const std::vector<std::string_view> words = split_words(line.substr(start));
  const std::string bytes = words.size() == 3 ? from_base64(words[2]) : "";
  if (bytes.empty() || digest(bytes) != words[1])
    throw std::runtime_error("a message was cut short, or something else wrote into it");
  try {
    const nlohmann::json parts = nlohmann::json::from_cbor(bytes);
    return message_from<Message>(parts.at(0), parts.at(1));
  } catch (const std::exception&) {
    throw std::runtime_error("its Kettle is another build of this version");
  }
}

template std::optional<ToMachine> decode(std::string_view line);
template std::optional<FromMachine> decode(std::string_view line);

}  // namespace kettle
