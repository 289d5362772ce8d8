from tests.api.problems import assert_problem


def test_every_shipped_model_states_its_origin(client):
    models = client.get("/v1/models").json()["models"]
    assert {f"{model['kind']}/{model['name']}" for model in models} >= {
        "sigma/default",
        "texture/materials",
        "texture/materials-equalized",
        "mask/default",
        "mask/watershed",
        "mask/pyramid",
    }
    for model in models:
        assert model["command"].startswith("evenblur ")
        assert "not stated" not in model["data"].values()


def test_one_model_by_name_and_version(client):
    assert client.get("/v1/models/mask/default?version=1").json()["versions"] == [1, 2]
    assert_problem(client.get("/v1/models/mask/default?version=3"), 404, "unknown-model")
    assert_problem(client.get("/v1/models/mask/other"), 404, "unknown-model", "pyramid")


def test_the_shipped_profiles(client):
    profiles = {each["name"]: each for each in client.get("/v1/profiles").json()["profiles"]}
    assert len(profiles) == 12
    assert [profiles[name]["threshold"] for name in ("light", "medium", "strong")] == [1.5, 2.5, 4]
    assert profiles["crete-light"]["method"] == "iterative"
