#include <cmath>

#include "json_support.hpp"

namespace adaboost_cpp::tests {

TEST_CASE("a model of every algorithm survives saving, bit for bit") {
  const Folder folder;
  for (const Algorithm algorithm : every<Algorithm>()) {
    const SavedModel saved = described_model(algorithm);
    json::save(folder.path / "model.json", saved);
    const SavedModel loaded = json::load(folder.path / "model.json");
    CHECK(identical(loaded.model(), saved.model()));
    CHECK(loaded.model().history().stop_reason == saved.model().history().stop_reason);
    CHECK((loaded.description().feature_names == description_for(algorithm).feature_names));
    CHECK((loaded.description().labels == description_for(algorithm).labels));
    CHECK(SavedModel(loaded.model(), loaded.description()).text() == saved.text());
  }
  CHECK(folder.size() == 1);
}

TEST_CASE("extreme thresholds survive saving") {
  const Model model = described_model().model();
  for (const double threshold : {infinity, -infinity, -0.0, 5e-324, 1.7976931348623157e308}) {
    Trees trees = model.trees();
    trees.threshold[0] = threshold;
    const Model changed(3, model.history(), trees);
    CHECK(identical(SavedModel::parse(SavedModel(changed).text()).model(), changed));
  }
}

TEST_CASE("saving a loaded model keeps what C++ has no use for") {
  const Folder folder;
  const std::string text =
      R"({"note": [123456789012345678901234567890], )" + described_model().text().substr(1);
  json::save(folder.path / "model.json", SavedModel::parse(text));
  CHECK(json::load(folder.path / "model.json").text() == text);
}

TEST_CASE("rows are read by position or by name, and give labels") {
  const SavedModel saved = described_model();
  const std::vector<double> numbers = {-0.75, 1, 6};
  const Value named = {{"city", "c6"}, {"7", true}, {"größe \"\n\U0001F332", -0.75}};
  CHECK(saved.encode({-0.75, 1, "c6"}) == numbers);
  CHECK(saved.encode(named) == numbers);
  const Matrix x = Matrix::row_major(numbers.data(), 1, 3);
  CHECK(saved.predict_proba(named) == saved.predictor().predict_proba(x));
  CHECK((saved.predict({-1, -1, "c6"}) == "high"));
  CHECK((saved.predict({1, 1, "c3"}) == "中"));
  CHECK((SavedModel(saved.model()).predict({1, 1, 3}) == 17));
}

TEST_CASE("null and unseen categories are missing values") {
  const SavedModel saved = described_model();
  for (const Value& city : {Value(), Value(nan), Value("Atlantis")})
    for (const double number : saved.encode({nullptr, nan, city})) CHECK(std::isnan(number));
}

TEST_CASE("a numeric category is found by its value, whatever its type") {
  json::Description description = description_for(Algorithm::samme);
  std::vector<Value>& categories = description.special[category_column].categories;
  categories.insert(categories.begin(), {-1, 0, 1, 2.5, 9007199254740993, "inf"});
  const SavedModel saved(described_model().model(), description);
  const auto code_of = [&](const Value& cell) { return saved.encode({0, 0, cell})[2]; };
  CHECK(code_of(-1.0) == 0);
  CHECK(code_of(-0.0) == 1);
  CHECK(code_of(true) == 2);
  CHECK(code_of(2.5) == 3);
  CHECK(code_of(9007199254740993) == 4);
  CHECK(code_of(infinity) == 5);
  CHECK(std::isnan(code_of(9007199254740992)));
  check_mentions(refusal([&] { code_of("2.50"); }), "another type");
}

TEST_CASE("a file keeps what it is told of zones and of mixed categories") {
  json::Description description = description_for(Algorithm::samme);
  description.special[0] = {json::Kind::datetime, {}, true};
  description.special[2].mixed = true;
  const Folder folder;
  json::save(folder.path / "model.json", SavedModel(described_model().model(), description));
  const SavedModel saved = json::load(folder.path / "model.json");
  CHECK(saved.description().special.at(0).zoned.value_or(false));
  CHECK_FALSE(saved.description().special.at(2).zoned.has_value());
  CHECK(std::isnan(saved.encode({1, 2, 3})[2]));
}

TEST_CASE("a bad row is refused with the feature's name") {
  const SavedModel saved = described_model();
  const auto refusal_of = [&](const Value& row) { return refusal([&] { saved.predict(row); }); };
  check_mentions(refusal_of(3), "array or an object");
  check_mentions(refusal_of({1, 2}), "has 2 features");
  check_mentions(refusal_of({{"city", "c3"}}), "is not in the row");
  check_mentions(refusal_of({1, "2", "c3"}), "\"7\" should be a number");
  check_mentions(refusal_of({1, 2, 3}), "\"city\" is 3");
  check_mentions(refusal_of({1, 2, Value::array()}), "\"city\" should be a category");
  check_mentions(refusal([&] { SavedModel(saved.model()).predict({{"a", 1}}); }),
                 "no feature names");
}

TEST_CASE("a description that does not fit the model is refused") {
  const Model model = described_model().model();
  const auto refusal_after = [&](auto spoil) {
    json::Description description = description_for(Algorithm::samme);
    spoil(description);
    return refusal([&] { SavedModel(model, description); });
  };
  check_mentions(refusal_after([](auto& it) { it.feature_names[0] = "city"; }), "names");
  check_mentions(refusal_after([](auto& it) { it.feature_names[0] = "\xff"; }), "UTF-8");
  check_mentions(refusal_after([](auto& it) { it.labels.pop_back(); }), "labels");
  check_mentions(refusal_after([](auto& it) { it.labels = {3, 2, 1}; }), "ascending");
  check_mentions(refusal_after([](auto& it) { it.label_type = "int64"; }), "labels");
  check_mentions(refusal_after([](auto& it) { it.special[3] = {}; }), "index");
  check_mentions(refusal_after([](auto& it) { it.special[0] = {}; }), "not trained as categorical");
  check_mentions(refusal_after([](auto& it) { it.special[2] = {}; }), "lacks an entry");
  check_mentions(refusal_after([](auto& it) { it.special[2].categories = {1, 1.0}; }), "distinct");
}

TEST_CASE("a path outside ASCII is saved to, replaced and named in errors") {
  const Folder folder;
  const fs::path file = folder.path / u8"größe 東京 \U0001F332.json";
  check_mentions(refusal<fs::filesystem_error>([&] { json::load(file); }), "größe 東京");
  json::save(file, described_model());
  json::save(file, described_model(Algorithm::real));
  CHECK(json::load(file).model().history().algorithm == Algorithm::real);
  CHECK((fs::directory_iterator(folder.path)->path() == file));
  CHECK(folder.size() == 1);
}

TEST_CASE("a read-only file is not replaced") {
  const Folder folder;
  const fs::path file = folder.path / "model.json";
  json::save(file, described_model());
  fs::permissions(file, fs::perms::owner_read);
  if (!json::detail::is_writable(file)) {  // The superuser may write to any file.
    CHECK_THROWS_AS(json::save(file, described_model(Algorithm::real)), fs::filesystem_error);
    CHECK(json::load(file).text() == described_model().text());
  }
  fs::permissions(file, fs::perms::owner_all);
}

TEST_CASE("a path that is no file is refused by name") {
  const Folder folder;
  const SavedModel saved = described_model();
  for (const fs::path& path : {folder.path, folder.path / "absent" / "model.json"}) {
    check_mentions(refusal<fs::filesystem_error>([&] { json::load(path); }), path.string());
    check_mentions(refusal<fs::filesystem_error>([&] { json::save(path, saved); }), path.string());
  }
  CHECK(folder.size() == 0);
}

}  // namespace adaboost_cpp::tests
