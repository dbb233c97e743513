// Works a report's controls, and leaves what it saw in the title.
addEventListener("load", async () => {
  const [canvas, play, slider] = ["scene", "play", "time"].map((id) => document.getElementById(id));
  const wait = () => new Promise((resolve) => setTimeout(resolve, 500));
  const cursor = document.querySelector(".cursor");
  play.click();
  await wait();
  play.click();
  const [frame, picture, left] = [Number(slider.value), canvas.toDataURL(), cursor.style.left];
  await wait();
  const seen = [frame > 0 && "plays", Number(slider.value) === frame && "pauses"];
  slider.value = slider.max;
  slider.dispatchEvent(new Event("input"));
  seen.push(canvas.toDataURL() !== picture && "scene-moves", cursor.style.left !== left && "cursor-moves");
  document.title = `${seen.join(" ")} errors:${errors} requests:${performance.getEntriesByType("resource").length}`;
});
