// Inserts `pieces` as a notebook does, after the page has loaded, and leaves what each frame says in the title.
const said = [];
addEventListener("message", ({ source, data }) => {
  said[Array.from(frames).indexOf(source)] = data;
  document.title = said.join(" ");
});
addEventListener("load", () => setTimeout(() => (document.body.innerHTML = pieces), 100));
