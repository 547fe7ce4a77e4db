#include <fstream>

#include "json_support.hpp"

namespace adaboost_cpp::tests {
namespace {

std::string refusal_of_text(const std::string& text) {
  return refusal<InvalidModel>([&] { SavedModel::parse(text); });
}

/// Replaces or removes a value at a random depth.
void mutate_value(Value& parent, Dice& dice) {
  const auto child = std::next(parent.begin(), static_cast<long>(dice.below(parent.size())));
  if (child->is_structured() && !child->empty() && dice.below(8)) return mutate_value(*child, dice);
  static const Value choices = Value::parse(R"([null, true, 0, 1, 2, 3, -1, 0.5, 1e100, 1e308, 256,
    2147483648, 18446744073709551615, -9223372036854775808, "", "inf", "-inf", "nan", "code", "r2",
    "logit", "object", "int8", [], [[]], [0], {}])");
  if (dice.below(8))
    *child = choices[dice.below(choices.size())];
  else
    parent.erase(child);
}

std::string mutant_of(const Value& original, Dice& dice) {
  Value document = original;
  if (dice.below(2)) {
    mutate_value(document, dice);
    return document.dump();
  }
  std::string text = document.dump();
  const char* patch =
      dice.pick({"", "0", "1", "9", "-", ",", "e", "[", "]", "}", "\"", "\\", "\xff"});
  return text.replace(dice.below(text.size()), 1, patch);
}

}  // namespace

TEST_CASE("a truncated, foreign or newer file is refused with the cause") {
  const std::string text = described_model().text();
  for (std::size_t size = 0; size < text.size(); size += 97)
    check_mentions(refusal_of_text(text.substr(0, size)), "cut short");
  check_mentions(refusal_of_text("\x80\x04\x95 a pickle"), "no JSON model");
  check_mentions(refusal_of_text(text + text), "no JSON model");
  check_mentions(refusal_of_text(text + '\0' + text), "no JSON model");
  for (const char* foreign : {"[]", "3", "null", "{}", R"({"format": "other", "version": 1})"})
    check_mentions(refusal_of_text(foreign), "not an adaboost_cpp model");
  check_mentions(refusal_of_text(R"({"format": "adaboost_cpp", "version": 3})"), "Upgrade");

  const Folder folder;
  std::ofstream(folder.path / "cut.json") << text.substr(0, 100);
  check_mentions(refusal<InvalidModel>([&] { json::load(folder.path / "cut.json"); }), "cut.json");
}

TEST_CASE("a byte order mark and Windows line ends are harmless") {
  const SavedModel saved = described_model();
  CHECK(
      identical(SavedModel::parse("\xef\xbb\xbf" + saved.text() + "\r\n").model(), saved.model()));
}

TEST_CASE("deep nesting is refused without exhausting the stack") {
  const std::string opening(100'000, '['), closing(100'000, ']');
  const std::string rest = described_model().text().substr(1);
  check_mentions(refusal_of_text(opening), "cut short");
  check_mentions(refusal_of_text("{\"note\":" + opening + closing + "," + rest), "nested");
}

TEST_CASE("a damaged field is refused by name") {
  const Value original = Value::parse(described_model().text());
  const auto check_refused = [&](const char* place, const Value& value, const char* part) {
    Value document = original;
    document[Value::json_pointer(place)] = value;
    check_mentions(refusal_of_text(document.dump()), part);
  };
  check_refused("/algorithm", "adaboost", "'algorithm'");
  check_refused("/features/count", 1'000'000'000'000, "1000000000000 features");
  check_refused("/features/count", -3, "'count'");
  check_refused("/features/names/0", nullptr, "'names'");
  check_refused("/features/special/0/index", 3, "'index'");
  check_refused("/features/special/0/categories/1", "c0", "'categories'");
  check_refused("/labels/values/1", "high", "'labels'");
  check_refused("/labels/dtype", "complex128", "'dtype'");
  check_refused("/history", 0, "'history'");
  check_refused("/trees/left/1", 0, "child 0");
  check_refused("/trees/left/0", 4'294'967'297, "'left'");
  check_refused("/trees/missing_left/0", 256, "'missing_left'");
  check_refused("/trees/feature/0", 0.5, "'feature'");
  check_refused("/trees/threshold/0", "nan", "'threshold'");
}

TEST_CASE("a mutated file is refused, or predicts soundly") {
  std::vector<Value> documents;
  for (const Algorithm algorithm : every<Algorithm>()) {
    const Model model = train(Sample(100, 3, 3).dataset(), options_for(algorithm, 3, 1));
    documents.push_back(Value::parse(SavedModel(model, description_for(algorithm)).text()));
  }
  const Sample rows(20, 3, 2, 1);
  int accepted = 0;
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    try {
      const SavedModel saved =
          SavedModel::parse(mutant_of(documents[seed % documents.size()], dice));
      if (saved.model().n_features() != 3) continue;
      check_predictions(saved.model(), rows.matrix());
      CHECK(saved.predict({0.5, nullptr, nullptr}).is_primitive());
      ++accepted;
    } catch (const InvalidModel&) {
      ++refused;
    }
  }
  CHECK(accepted > 60);
  CHECK(refused > 500);
}

}  // namespace adaboost_cpp::tests
