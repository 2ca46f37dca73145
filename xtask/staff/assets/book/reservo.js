// Adds the language switch, and gives mdBook's own controls their Spanish names.
(() => {
  const inSpanish = document.documentElement.lang === "es";
  const other = inSpanish ? { code: "en", name: "English" } : { code: "es", name: "Español" };

  // Both editions have every page at the same address. mdBook defines `path_to_root`.
  const root = new URL(path_to_root || "./", location.href);
  const page = location.pathname.slice(root.pathname.length) || "index.html";
  const link = document.createElement("a");
  link.className = "language-switch";
  link.href = new URL(`../${other.code}/${page}`, root);
  link.hreflang = link.lang = other.code;
  link.textContent = other.name;
  document.querySelector(".right-buttons").prepend(link);

  if (!inSpanish) return;
  const names = {
    "#mdbook-sidebar-toggle": "Mostrar u ocultar el índice",
    "#mdbook-theme-toggle": "Cambiar el tema",
    "#mdbook-search-toggle": "Buscar",
    "a[rel~=prev]": "Capítulo anterior",
    "a[rel~=next]": "Capítulo siguiente",
    ".clip-button": "Copiar",
  };
  for (const [selector, name] of Object.entries(names)) {
    for (const control of document.querySelectorAll(selector)) {
      control.title = control.ariaLabel = name;
    }
  }
  document.querySelector("input[type=search]").placeholder = "Buscar en el libro…";

  const results = document.querySelector(".searchresults-header");
  new MutationObserver(() => {
    const found = results.textContent.match(/^(No|\d+) search results? for ('.*')[.:]$/);
    if (found) results.textContent = `Resultados para ${found[2]}: ${Number(found[1]) || 0}`;
  }).observe(results, { childList: true });
})();
