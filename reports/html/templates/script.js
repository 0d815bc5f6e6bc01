// Conveniences only: without scripts the page still shows everything.
'use strict';
document.documentElement.classList.add('scripted');

// Each form filters the items of its section.
const forms = [...document.querySelectorAll('form.filter')];
const textOf = (item) => (item.searchText ??= (item.matches('tr') ? [...item.cells] : [...item.querySelectorAll(':scope > summary, .symptom > summary, dd:not(.links)')])
  .map((part) => part.textContent).join(' ').toLowerCase());
function applyFilter(form) {
  const items = [...form.parentElement.querySelectorAll('.item')];
  const words = form.elements.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const menus = [...form.querySelectorAll('select')];
  for (const item of items) {
    item.hidden = !(menus.every((menu) => ['', item.dataset[menu.name]].includes(menu.value)) &&
                    words.every((word) => textOf(item).includes(word)));
  }
  form.querySelector('output').value = `${items.filter((item) => !item.hidden).length} of ${items.length} shown`;
}
for (const form of forms) {
  form.addEventListener('input', () => applyFilter(form));
  form.addEventListener('submit', (event) => event.preventDefault());
  form.hidden = false;
  applyFilter(form);
}

for (const toggle of document.querySelectorAll('.toggle')) {
  toggle.addEventListener('click', () => toggle.setAttribute('aria-expanded', toggle.getAttribute('aria-expanded') !== 'true'));
}

for (const listing of document.querySelectorAll('.listing')) {
  const pre = listing.querySelector('pre');
  const button = Object.assign(document.createElement('button'), {type: 'button', className: 'copy', textContent: 'Copy'});
  button.addEventListener('click', async () => {
    getSelection().selectAllChildren(pre);
    try {
      await navigator.clipboard.writeText(pre.textContent);
      button.textContent = 'Copied';
    } catch {
      // A page that a CI server sends over plain HTTP has no clipboard.
      button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
    }
    setTimeout(() => (button.textContent = 'Copy'), 2000);
  });
  listing.append(button);
}

// A link shows its target, even one that is folded away or filtered out.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest('.item')?.hidden) {
    const form = target.closest('section').querySelector('form.filter');
    form.reset();
    applyFilter(form);
  }
  for (let e = target; e; e = e.parentElement) if (e.matches('details')) e.open = true;
  if (target.matches('tbody')) target.querySelector('.toggle').setAttribute('aria-expanded', true);
  target.scrollIntoView();
}

// Following a link unfolds and unfilters parts of the page, so Back has to restore those along with the position.
const controls = forms.flatMap((form) => [...form.querySelectorAll('input, select')]);
const folds = [...document.querySelectorAll('details')];
const toggles = [...document.querySelectorAll('.toggle')];
function remember() {
  history.replaceState({
    values: controls.map((control) => control.value),
    open: folds.map((fold) => fold.open),
    expanded: toggles.map((toggle) => toggle.getAttribute('aria-expanded')),
    top: scrollY,
  }, '');
}
function arrive() {
  const state = history.state;
  if (state?.values.length !== controls.length || state.open.length !== folds.length) {
    forms.forEach(applyFilter);
    return reveal(location.hash);
  }
  controls.forEach((control, i) => (control.value = state.values[i]));
  folds.forEach((fold, i) => (fold.open = state.open[i]));
  toggles.forEach((toggle, i) => toggle.setAttribute('aria-expanded', state.expanded[i]));
  forms.forEach(applyFilter);
  scrollTo(0, state.top);
}
history.scrollRestoration = 'manual';
addEventListener('popstate', arrive);
addEventListener('pageshow', arrive);
addEventListener('pagehide', remember);
addEventListener('click', (event) => {
  const link = event.target.closest('a[href]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  remember();
  if (!link.getAttribute('href').startsWith('#')) return;
  event.preventDefault();
  history.pushState(null, '', link.hash);
  location.replace(link.hash);  // which, unlike pushState, makes it the :target
  reveal(link.hash);
});

// Paper cannot be unfolded. Listings and passing pairs of dtypes stay as the reader left them.
addEventListener('beforeprint', () => {
  const folded = [...document.querySelectorAll('details:not([open]):not(.source, .mixed)')];
  folded.forEach((details) => (details.open = true));
  addEventListener('afterprint', () => folded.forEach((details) => (details.open = false)), {once: true});
});
