// Adds a security key, or signs in with one: the browser answers the server's challenge, and the form carries it back.

const form = document.getElementById("key-form");
const { creation_options: adding, request_options: asking } = JSON.parse(document.getElementById("key-options").textContent);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const credential = await (adding
      ? navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(adding.publicKey) })
      : navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(asking.publicKey) }));
    form.elements.credential.value = JSON.stringify(credential);
    form.submit();
  } catch (error) {
    Object.assign(form.querySelector(".problem"), { hidden: false, textContent: `The browser could not use a key. ${error.message}` });
  }
});
